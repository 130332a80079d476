// The parameters and results of the methods that a page is likely to call. `docs/protocol.md` has all of them.

/** A value as the protocol writes it. A typed array serves as an array. */
export type Value = null | boolean | number | string | ArrayLike<Value> | { [field: string]: Value | undefined };

/** An error or a warning on one node. */
export interface Diagnostic {
  node: string;
  message: string;
}

export interface Evaluation {
  ran: number;
  /** The nodes that fail, and so draw nothing. */
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

export interface Parameter {
  node: string;
  label: string;
  /** Such as `Float`, `Vec3` or `Color`. */
  type: string;
  value: Value;
  min: number | null;
  max: number | null;
  step: number | null;
  choices: string[] | null;
  description: string;
}

export type Vec3 = [x: number, y: number, z: number];

export interface Stats {
  objects: number;
  vertices: number;
  faces: number;
  bounds: [least: Vec3, greatest: Vec3] | null;
}

export interface Timeline {
  frame: number;
  first_frame: number;
  last_frame: number;
  fps: number;
  animated: boolean;
}

export interface Camera {
  node: string;
  /** Sixteen numbers, by columns. It looks along its own -Z. */
  world: number[];
  orthographic: boolean;
  /** Vertical, in degrees. */
  fov: number;
  /** Of the view, when orthographic. */
  height: number;
}

export interface ExportOptions {
  /** Without the motion over the scene's frames. */
  still?: boolean;
  /** The id of the one node to export. */
  only?: string;
  instancing?: boolean;
  quantize?: boolean;
  compress?: boolean;
  /** For STL and PLY. A slicer expects `z`. */
  up?: "y" | "z";
  /** For STL and PLY. A slicer expects `mm`. */
  unit?: string | number;
}

/** The result of each method that has a type here. */
export interface FormatInfo {
  name: string;
  extensions: string[];
  read: boolean;
  written: boolean;
  motion: boolean;
  /** The extensions whose exports may have further files beside them. */
  with_side_files: string[];
}

export interface Results {
  formats: FormatInfo[];
  add: { id: string };
  camera: Camera | null;
  check: { problems: string[] };
  evaluate: Evaluation;
  export: { errors: Diagnostic[]; warnings: string[] };
  get: Value;
  open: { warnings: string[] };
  parameters: Parameter[];
  stats: Stats;
  timeline: Timeline;
  tree: Record<string, string[]>;
}
