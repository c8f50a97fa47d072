// The HTML reports, in headless Chromium. ATTNSIM names the program, and SCREENSHOTS a folder to keep pictures in.
import assert from 'node:assert/strict';
import {execFileSync, spawnSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, before, test} from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';

const {chromium} = createRequire(new URL('../../viz/package.json', import.meta.url))('playwright-core');

/** @typedef {import('playwright-core').Page} Page */

const root = fileURLToPath(new URL('../..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'attnsim-pages-'));
/** @type {import('playwright-core').Browser} */
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  browser = await chromium.launch({
    executablePath,
    args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
});
after(async () => {
  await browser?.close();
  rmSync(folder, {recursive: true});
});

/**
 * @param {string[]} words
 * @param {(number | null)[]} statuses The exit statuses that are expected.
 */
function attnsim(words, statuses = [0, 1]) {
  const run = spawnSync(process.env.ATTNSIM ?? join(root, 'build/attnsim'), words, {cwd: folder, encoding: 'utf8'});
  assert.ok(statuses.includes(run.status), run.stderr);
  return run.stdout;
}

/**
 * Opens the report of a command. Whatever `check` does, the page must log no error and fetch nothing.
 * @param {string} name
 * @param {string[]} words
 * @param {(page: Page, printed: any) => Promise<void>} check Also gets what the command printed with --json.
 * @param {number[]} [statuses]
 */
async function withReport(name, words, check, statuses) {
  const printed = JSON.parse(attnsim([...words, '--json', '--report', `${name}.html`], statuses));
  const url = pathToFileURL(join(folder, `${name}.html`)).href;
  const page = await browser.newPage({viewport: {width: 1280, height: 900}});
  /** @type {string[]} */
  const complaints = [];
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(String(error.stack)));
  page.on('request', (request) => request.url() !== url && complaints.push(request.url()));
  await page.goto(url);
  assert.deepEqual(complaints, []);
  for (const colorScheme of process.env.SCREENSHOTS ? ['dark', 'light'] : []) {
    await page.emulateMedia({colorScheme});
    await page.screenshot({path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true});
  }
  await check(page, printed);
  assert.doesNotMatch(await page.innerText('main'), /undefined|NaN/);
  assert.deepEqual(complaints, []);
  await page.close();
}

/** @param {Page} page */
async function shownCycles(page) {
  const [, from, to] = (await page.innerText('.range')).replaceAll(',', '').match(/(\d+) to (\d+)/);
  return [Number(from), Number(to)];
}

/**
 * @param {Page} page
 * @param {string} track
 * @param {number} across From 0 to 1.
 */
async function pointAt(page, track, across) {
  const row = await page
    .locator('.labels div', {hasText: track})
    .first()
    .evaluate((label) => label.offsetTop);
  await page.hover('canvas', {position: {x: across * (await page.locator('canvas').boundingBox()).width, y: row + 8}});
  return page.innerText('#tooltip');
}

test('a run shows its verdict, and its timeline zooms, pans and explains', () =>
  withReport('run', ['run', 'kv_len=2k', 'block_tiles=8', '--trace', 'run.trace'], async (page, result) => {
    assert.match(
      await page.innerText('.tiles'),
      new RegExp(`ok[^]*right[^]*${result.cycles.toLocaleString('en')} cycles[^]*${result.bound}`),
    );
    assert.deepEqual(await shownCycles(page), [0, result.cycles]);
    assert.match(await pointAt(page, 'k 64 pages', 0.5), /of 64 pages filled/);
    assert.match(await pointAt(page, 'ncrisc', 0.5), /waits for data: buffer 'out'\n.*\nwriter.cpp:\d+/);

    const picture = () => page.locator('canvas').evaluate((canvas) => canvas.toDataURL());
    const whole = await picture();
    await page.mouse.wheel(0, -1000);
    await page.waitForFunction(() => !document.querySelector('.range').textContent.startsWith('cycles 0 '));
    const [from, to] = await shownCycles(page);
    assert.ok(to - from < result.cycles / 2 && from < result.cycles / 2 && to > result.cycles / 2);
    assert.notEqual(await picture(), whole);
    await page.mouse.down();
    await pointAt(page, 'brisc', 0.25);
    await page.mouse.up();
    assert.ok((await shownCycles(page))[0] > from);
    await page.getByText('Whole run').click();
    assert.equal(await picture(), whole);
    for (const width of [100, 1280]) {
      await page.setViewportSize({width, height: 900});
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    assert.equal(await picture(), whole);
    await page.emulateMedia({colorScheme: 'dark'});
    await page.waitForFunction((light) => document.querySelector('canvas').toDataURL() !== light, whole);

    await page.locator('#grid .bank').first().hover();
    assert.match(await page.innerText('#tooltip'), /DRAM 0\nbusy: [1-9]/);
    assert.ok((await page.locator('#grid .link').count()) > 8);
    await page.hover('#roofline .point');
    assert.match(await page.innerText('#tooltip'), /at 3\.\d+ FLOP per byte/);
    assert.match(await page.innerText('#memory'), /k: 128 KiB/);
  }));

test('a replayed hang marks its root, quotes its line, and opens at the last progress', async () => {
  attnsim(['run', join(root, 'examples/hang_in_a_chain'), '--trace', 'hang.trace']);
  await withReport('hang', ['replay', 'hang.trace'], async (page, result) => {
    assert.match(await page.textContent('#wait-graph .root'), /brisc on 3,1 · ROOT/);
    assert.match(await page.textContent('#wait-graph .gone'), /ncrisc on 3,1has finished/);
    assert.ok((await page.locator('#wait-graph .edge').count()) >= 4);
    assert.match(await page.locator('#faults .marked').first().innerText(), /6 +cb_wait_front\(0, 1\);/);
    const [from, to] = await shownCycles(page);
    const {since} = result.blocked[0];
    assert.ok(since * 0.9 < from && from < since && since < to && to < since * 1.1);
    assert.match(await pointAt(page, 'brisc', 0.95), /brisc on 3,1\nwaits for data: buffer 'data'/);
  });
});

test('a trace that cannot be run again still gets a page', async () => {
  const bytes = readFileSync(join(root, 'tests/traces/samples/version1.trace'));
  writeFileSync(join(folder, 'old.trace'), bytes);
  await withReport('recorded', ['replay', 'old.trace'], async (page) => {
    assert.match(await page.innerText('h1'), /A recorded run/);
    assert.ok((await page.locator('.labels div').count()) > 0);
  });
});

test('names stay text', async () => {
  const name = '</script><b>x</b><!--';
  const scenario = [join(root, 'tests/cases/block_exceeds_buffer'), `program.circular_buffers.0.name=${name}`];
  await withReport('names', ['run', ...scenario], async (page) => {
    for (const part of ['#faults', '#memory']) assert.ok((await page.textContent(part)).includes(name), part);
    assert.equal(await page.locator('b').count(), 0);
  });
  const varied = `program.circular_buffers.0.name=${name},=1+1`;
  await withReport('sweep-names', ['sweep', scenario[0], '--vary', varied, '--out', 'names.csv'], async (page) => {
    assert.deepEqual(await page.locator('#points td:first-child').allInnerTexts(), [name, '=1+1']);
    assert.equal(await page.locator('b').count(), 0);
  });
});

test('a sweep whose shapes fill no grid opens on one that exists', () => {
  const points = join(folder, 'corner.csv');
  writeFileSync(points, 'batch,kv_len\n1,64\n2,64\n1,128\n');
  const varied = ['--points', points, '--vary', 'block_tiles=1,2', '--vary', 'page_size=0,32'];
  return withReport('corner', ['sweep', ...varied, '--timing-only', '--out', 'corner-out.csv'], async (page) => {
    assert.equal(await page.locator('.cell').count(), 4);
  });
});

test('a sweep maps any two keys, sorts, marks what is invalid and gives commands', () => {
  const varied = ['kv_len=256,1k', 'block_tiles=2,8,32,256', 'page_size=0,32,128'].flatMap((axis) => ['--vary', axis]);
  return withReport('sweep', ['sweep', ...varied, '--timing-only', '--out', 'sweep.csv'], async (page, summary) => {
    assert.equal(await page.locator('.cell').count(), 12);
    assert.equal(await page.locator('.cell.failed').count(), 3);
    assert.equal(await page.locator('.lines .line').count(), 3);
    await page.locator('.cell.failed').first().hover();
    assert.match(await page.innerText('#tooltip'), /invalid: .*L1/);

    await page.locator('.cell.best').first().click();
    const command = (await page.innerText('#chosen code')).split(' ');
    assert.equal(JSON.parse(attnsim([...command.slice(1), '--json'])).cycles, summary.shapes[1].best.cycles);

    await page.getByLabel('Across').selectOption('kv_len');
    assert.equal(await page.locator('.cell').count(), 6);

    for (const way of [1, -1]) {
      await page.locator('#points').getByRole('button', {name: 'time'}).click();
      const times = (await page.locator('#points td:nth-child(5)').allInnerTexts()).slice(0, 18).map(Number);
      assert.ok(
        times.every((time, i) => time > 0 && (i === 0 || way * (time - times[i - 1]) >= 0)),
        String(times),
      );
    }
  });
});

test('a layer lists its stages', () =>
  withReport(
    'layer',
    ['run', 'kernel=layer', 'kv_len=64', 'hidden_size=256', 'mlp=false', '--timing-only'],
    async (page, result) => {
      assert.deepEqual(
        await page.locator('#stages td:nth-child(2)').allInnerTexts(),
        result.stages.map(({name}) => name),
      );
      assert.match(await page.innerText('#timeline .labels'), /1 gains[^]*2 left/);
      assert.equal(await page.locator('#roofline .point').count(), 1);
    },
  ));

test('a GPU shows its warp groups, SMs and shared memory', () =>
  withReport('gpu', ['run', 'chip=h100', 'kv_len=2k', 'splits=1', 'page_size=128', '--timing-only'], async (page) => {
    assert.match(await page.innerText('#timeline .labels'), /producer\nconsumer0/);
    assert.match(await page.innerText('#timeline .labels'), /k 2 stages/);
    assert.match(await page.innerText('#timeline .legend'), /waits for its transfers[^]*waits for a signal/);
    assert.equal(await page.locator('#grid .core').count(), 132);
    assert.match(await page.innerText('#memory'), /shared memory[^]*k: 64 KiB/);
  }));

test('validate plots each row that ran', () => {
  writeFileSync(join(folder, 'times.csv'), 'kv_len,time_us\n64,20\n256,40\n1024,100\n');
  return withReport('validation', ['validate', 'times.csv'], async (page, result) => {
    assert.equal(await page.locator('svg').first().locator('.point').count(), 3);
    assert.match(
      await page.innerText('.tiles'),
      new RegExp(`${result.mean_error_pct.toFixed(1)}%[^]*Could not run\n0`),
    );
    await page.locator('.point').last().hover();
    assert.match(await page.innerText('#tooltip'), /measured 100\nattnsim run kv_len=1024/);
  });
});

test('validate gives no mean if a row could not run', () => {
  writeFileSync(join(folder, 'failing.csv'), 'kv_len,time_us\n64,20\n0,5\n');
  const check = async (/** @type {Page} */ page) => {
    assert.equal(await page.locator('svg').first().locator('.point').count(), 1);
    assert.match(await page.innerText('.tiles'), /Mean error\nnone[^]*Could not run\n1/);
  };
  return withReport('failing', ['validate', 'failing.csv'], check, [2]);
});

test('a run of a million events opens, and shows every core', (context) =>
  withReport('large', ['run', 'batch=16', 'kv_len=10k', '--timing-only'], async (page) => {
    const events = await page.evaluate(() => JSON.parse(document.getElementById('data').textContent).timeline.events);
    assert.ok(events > 1e6, `${events} events`);
    const opened = await page.evaluate(() => performance.getEntriesByType('navigation')[0].loadEventEnd);
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable');
    const used = (await session.send('Performance.getMetrics')).metrics.find(({name}) => name === 'ProcessTime').value;
    context.diagnostic(
      `${events} events opened in ${opened.toFixed(0)} ms; the page's process used ${used.toFixed(2)} s`,
    );
    await page.getByLabel('Core').first().selectOption('all');
    await page.locator('.scroller').evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
    await page.locator('.labels div', {hasText: 'host'}).waitFor();
  }));
