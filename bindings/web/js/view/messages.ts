// What the element and its worker say to each other. Each request gets one reply, in order.

import type { Batch } from "../batches.js";
import type { ErrorKind } from "../error.js";
import type { Camera, ExportOptions, Parameter, Timeline, Value } from "../protocol.js";
import type { Exported, Format } from "../scene.js";

/** The types of parameter that link a file. */
export const FILE_TYPES = ["Image", "Texture", "Path"];

/** Values of parameters, by label. */
export type Settings = Map<string, Value>;

export interface Requests {
  open: { url: string };
  draw: { settings: Settings; frame: number | undefined };
  get: { node: string; port: string };
  export: { format: Format; options: ExportOptions };
}

export interface Replies {
  open: { warnings: string[] };
  draw: Drawing;
  get: Value;
  export: Exported;
}

/** The requests that change nothing. */
export type Query = "get" | "export";

/** A batch without the parts that the drawing before had. */
export type ChangedBatch = Pick<Batch, "id" | "node"> & Partial<Batch>;

export interface Drawing {
  batches: ChangedBatch[];
  parameters: Parameter[];
  timeline: Timeline;
  camera: Camera | null;
  /** Why, by the label of each value that was not taken. */
  refusals: Map<string, string>;
  errors: string[];
  warnings: string[];
}

export type Request = { [Type in keyof Requests]: { type: Type } & Requests[Type] }[keyof Requests];
export type Reply = { result: Replies[keyof Replies] } | { error: { kind: ErrorKind; message: string } };

/** A copy that a message can carry. The reactive values of frameworks are proxies, which it cannot. */
export function unwrapped<T>(value: T): T {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(unwrapped) as T;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unwrapped(item)])) as T;
}
