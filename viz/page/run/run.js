// The page of one run.
'use strict';

/**
 * @param {RunData} data
 * @returns {Tile[]}
 */
function verdictTiles({result, clock_mhz: clock, hardware}) {
  const {check, traffic, accuracy} = result;
  let note = result.status === 'ok' ? 'the output was not checked' : undefined;
  if (check && result.status !== 'deadlock') {
    const distance = check.rel_error === null ? 'far' : `${d3.format('.3~r')(100 * check.rel_error)}%`;
    note = `the output is ${check.passed ? 'right' : 'wrong'}: ${distance} from the reference`;
    if (check.rounding) note += `; rounding can explain ${d3.format('.3~r')(100 * check.rounding)}%`;
  }
  const tone = result.status === 'ok' ? 'good' : result.status === 'stopped' ? undefined : 'bad';
  const finished = result.status !== 'deadlock' && result.status !== 'stopped';
  const fitted = accuracy?.all_fitted ? ', whose rows were all fitted' : '';
  const error = accuracy && finished ? `; ${accuracy.mean_error_pct}% mean error on ${accuracy.table}${fitted}` : '';
  /** @type {Tile[]} */
  const tiles = [
    {label: 'Status', value: result.status, note, tone},
    {
      label: finished ? 'Time' : 'Stopped at',
      value: timeText(result.cycles / clock),
      note: `${counted(result.cycles, 'cycle')} at ${clock} MHz${error}`,
    },
  ];
  if (finished && result.bound) tiles.push({label: 'Bound', value: result.bound, note: result.bound_reason});
  if (finished && traffic && hardware) {
    const peak = (hardware.dram_bytes_per_cycle * clock) / 1000;
    tiles.push({
      label: 'DRAM',
      value: `${numberText(traffic.dram_utilisation * peak)} GB/s`,
      note: `${percentText(traffic.dram_utilisation)} of ${wholeText(peak)}; ${bytesText(traffic.dram_read_bytes)} read, ${bytesText(traffic.dram_write_bytes)} written`,
    });
  }
  if (result.layer?.tokens_per_second) {
    tiles.push({
      label: 'Tokens per second',
      value: numberText(result.layer.tokens_per_second),
      note: `through ${counted(result.layer.layers, 'layer')} like this one, and nothing else`,
    });
  }
  if (result.step?.tokens_per_second && result.step.time_us) {
    const layers = result.step.layers.map(({count, kind}) => `${count} ${kind}`).join(', ');
    tiles.push({
      label: 'Tokens per second',
      value: numberText(result.step.tokens_per_second),
      note: `a step takes ${timeText(result.step.time_us)}: ${layers} layers, and the head`,
    });
  }
  if (result.memory?.weight_bytes) tiles.push(modelMemoryTile(result.memory));
  return tiles;
}

/**
 * @param {NonNullable<RunResult['memory']>} memory
 * @returns {Tile}
 */
function modelMemoryTile(memory) {
  const {weight_bytes: weights, cache_bytes: cache, cache_waste_bytes: waste} = memory;
  const unused = waste ? `, ${bytesText(waste)} unused` : '';
  const verdict = `${memory.fits ? 'fits' : 'does not fit'} in ${bytesText(memory.capacity_bytes)}`;
  return {
    label: 'Whole model',
    value: bytesText(weights + cache + waste),
    note: `${bytesText(weights)} of weights, ${bytesText(cache)} of cache${unused}; ${verdict}`,
  };
}

/** @param {RunResult} result */
function memoryOwner({gpu, stages, slowest_core: slowest}) {
  if (gpu) return stages?.length ? 'a CTA of the longest launch' : 'a CTA';
  return `core ${slowest?.core}${stages?.length ? ', in the last stage' : ''}`;
}

/** @param {RunData} data */
function showRun(data) {
  const {result, hardware} = data;
  startPage(
    result.kernel ? `${result.kernel} on ${result.chip}` : 'A recorded run',
    data.description,
    verdictTiles(data),
  );
  showFaults(data);
  if (result.blocked.length > 0) showWaitGraph(data);
  if (result.stages?.length) showStages(result.stages, data.clock_mhz);
  if (data.timeline.actors.length > 0) showTimeline(data);
  if (hardware?.grid && result.status !== 'deadlock') showGrid(hardware.grid);
  if (hardware && result.status === 'ok') showRoofline(result, hardware, data.clock_mhz);
  if (result.slowest_core?.l1?.length) showMemoryMap(memoryOwner(result), result.slowest_core.l1, hardware);
}
