// The entry point.
'use strict';

/** @param {'run' | 'sweep' | 'validation'} kind */
function showPage(kind) {
  const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
  ({run: showRun, sweep: showSweep, validation: showValidation})[kind](data);
}
