// What the program embeds in a page. Every string in it may be the user's, or a stranger's by way of a trace.

interface Finding {
  kind: string;
  severity: string;
  cycle: number;
  core: string;
  processor: string;
  source: string;
  related: string[];
  message: string;
  text: string;
  cure: string;
  cores: string[];
}

interface Blocked {
  core: string;
  processor: string;
  source: string;
  waits_for: string;
  root: boolean;
  since: number;
}

interface Region {
  name: string;
  address: number;
  bytes: number;
}

/** As `run --json` prints it. A trace that was cut short has only the required fields. */
interface RunResult {
  status: string;
  cycles: number;
  findings: Finding[];
  blocked: Blocked[];
  hang: {cause: string; cores: string[]; message: string; cure: string; last_operations: string[]}[];
  kernel?: string;
  chip?: string;
  check?: {
    passed: boolean;
    rel_error: number | null;
    tolerance: number;
    rounding?: number | null;
    detail: string;
  } | null;
  bound?: string;
  bound_reason?: string;
  accuracy?: {table: string; mean_error_pct: number; all_fitted?: boolean} | null;
  traffic?: {dram_read_bytes: number; dram_write_bytes: number; dram_utilisation: number};
  flops?: number | null;
  stages?: {name: string; cycles: number; bound?: string}[];
  layer?: {tokens_per_second: number | null; layers: number};
  step?: {tokens_per_second: number | null; time_us: number | null; layers: {kind: string; count: number}[]};
  memory?: {
    weight_bytes: number;
    cache_bytes: number;
    cache_waste_bytes: number;
    capacity_bytes: number;
    fits: boolean;
  };
  gpu?: object;
  slowest_core?: {core: string; l1?: Region[]; processors?: {engine_wait?: number}[]};
}

/** A load is the part of the run for which something is busy, from 0 to 1. A core without one runs no kernel. */
interface GridNode {
  name: string;
  kind: 'core' | 'bank';
  x: number;
  y: number;
  load?: number;
  note?: string;
}

/** It leaves the node at x, y. One that joins a node to the network has a `port`, and goes nowhere. */
interface GridLink {
  network: string;
  x: number;
  y: number;
  dx: number;
  dy: number;
  load: number;
  port?: string;
}

interface Grid {
  columns: number;
  rows: number;
  /** What a core's load means. */
  core_load: string;
  nodes: GridNode[];
  links: GridLink[];
}

interface Hardware {
  dram_bytes_per_cycle: number;
  flops_per_cycle?: number;
  local_memory?: {name: string; bytes: number; reserved: number};
  grid?: Grid;
}

/** `spans` and `zones` are base64 of varint pairs: cycles, and the index of a state. */
interface TimelineActor {
  id: number;
  core: string;
  name: string;
  spans: string;
  zones?: string;
  last_state: number;
  last_site: number;
  /** If it is stuck: the ids of those who could have ended its wait. */
  suppliers?: number[];
}

/** The second of each pair is the level, in pages times `level_scale`. */
interface TimelineBuffer {
  core: string;
  name: string;
  capacity: number;
  spans: string;
  last_level: number;
}

interface Timeline {
  end: number;
  events: number;
  /** Above 1 if shorter spans than this have been summed by activity. */
  resolution: number;
  level_scale: number;
  states: {activity: string; subject?: string; site?: number}[];
  sites: Record<string, {source: string; text: string} | undefined>;
  actors: TimelineActor[];
  buffers: TimelineBuffer[];
}

interface RunData {
  result: RunResult;
  description: string;
  clock_mhz: number;
  sources: Record<string, string | undefined>;
  hardware?: Hardware;
  timeline: Timeline;
}

type Metric = 'time_us' | 'local_bytes' | 'dram_utilisation';

interface SweepPoint extends Record<Metric, number | null> {
  point: number;
  keys: Record<string, string>;
  status: string;
  bound: string;
  reason: string;
  rel_error: number | null;
  model_error_pct: number | null;
  command: string;
}

interface SweepShape {
  shape: string;
  best: SweepPoint;
  with_values: SweepPoint | null;
  tie_count: number;
  front: SweepPoint[];
}

interface SweepData {
  table: string;
  arguments: string[];
  points: number;
  statuses: Record<string, number>;
  keys: {name: string; shape: boolean}[];
  shapes: SweepShape[];
  rows: SweepPoint[];
}

interface ValidationRow {
  predicted: number | null;
  measured: number;
  error_pct: number | null;
  held_out: boolean;
  args: string[];
  table: string;
  line: number;
  reason?: string;
}

interface Errors {
  simulated: number;
  failed: number;
  mean_error_pct: number | null;
  max_error_pct: number | null;
}

interface ValidationData extends Errors {
  rows: ValidationRow[];
  held_out: Errors;
  tables: (Errors & {table: string; scored_on: string; held_out: Errors})[];
}
