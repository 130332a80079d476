// A control for each parameter.

import { Color, LinearSRGBColorSpace } from "three";
import type { Parameter, Value } from "../protocol.js";
import { element } from "./dom.js";
import { FILE_TYPES } from "./messages.js";

interface Control {
  inputs: HTMLElement[];
  show(value: Value): void;
}

type Change = (value: Value) => void;

/** A slider without a step of its own has this many. */
const SLIDER_STEPS = 200;

function numberField(name: string, step: string, change: (value: number) => void): HTMLInputElement {
  const field = element("input", { type: "number", step, ariaLabel: name });
  field.onchange = () => {
    // What is no number gives way to the last value.
    if (Number.isFinite(field.valueAsNumber)) change(field.valueAsNumber);
    else field.value = field.defaultValue;
  };
  return field;
}

/** Leaves alone what is being typed, and which is not yet a change. */
function showText(field: HTMLInputElement, text: string): void {
  const isBeingTyped = field.matches(":focus") && field.dataset.typing !== undefined;
  field.defaultValue = text;
  if (!isBeingTyped) field.value = text;
}

function numberText(value: Value | undefined): string {
  // Without the noise that sums of steps leave in the last digits.
  return typeof value === "number" ? String(Number(value.toPrecision(12))) : "";
}

function numberControl({ label, type, min, max, step }: Parameter, change: Change): Control {
  const ownStep = step ? String(step) : undefined;
  const field = numberField(label, ownStep ?? (type === "Int" ? "1" : "any"), change);
  if (min !== null) field.min = String(min);
  if (max !== null) field.max = String(max);
  if (min === null || max === null) return { inputs: [field], show: (value) => showText(field, numberText(value)) };

  const slider = element("input", { type: "range", ariaLabel: label, min: String(min), max: String(max) });
  slider.step = ownStep ?? (type === "Int" ? "1" : numberText((max - min) / SLIDER_STEPS));
  slider.oninput = () => {
    field.value = slider.value;
    change(slider.valueAsNumber);
  };
  const show = (value: Value) => {
    slider.value = numberText(value);
    showText(field, numberText(value));
  };
  return { inputs: [slider, field], show };
}

function vectorControl({ label, type, step }: Parameter, change: Change): Control {
  const axes = type === "Vec2" ? ["x", "y"] : ["x", "y", "z"];
  const changeAll = () => change(fields.map((field) => field.valueAsNumber));
  const fields: HTMLInputElement[] = axes.map((axis) =>
    numberField(`${label} ${axis}`, String(step || "any"), changeAll),
  );
  const show = (value: Value) => {
    for (const [axis, field] of fields.entries()) showText(field, numberText((value as number[] | null)?.[axis]));
  };
  return { inputs: fields, show };
}

function colorControl({ label }: Parameter, change: Change): Control {
  const picker = element("input", { type: "color", ariaLabel: label });
  let opacity = 1;
  picker.oninput = () => change([...new Color(picker.value).toArray(), opacity]);
  const show = (value: Value) => {
    const [red = 0.8, green = 0.8, blue = 0.8, alpha = 1] = Array.isArray(value) ? (value as number[]) : [];
    picker.value = `#${new Color().setRGB(red, green, blue, LinearSRGBColorSpace).getHexString()}`;
    opacity = alpha;
  };
  return { inputs: [picker], show };
}

function switchControl({ label }: Parameter, change: Change): Control {
  const box = element("input", { type: "checkbox", ariaLabel: label });
  box.onchange = () => change(box.checked);
  return { inputs: [box], show: (value) => void Object.assign(box, { checked: value === true }) };
}

function choiceControl({ label, choices }: Parameter, change: Change): Control {
  const options = (choices ?? []).map((choice) => element("option", { value: choice }, choice));
  const menu = element("select", { ariaLabel: label }, ...options);
  menu.onchange = () => change(menu.value);
  return { inputs: [menu], show: (value) => void Object.assign(menu, { value }) };
}

function textControl({ label }: Parameter, change: Change): Control {
  const field = element("input", { type: "text", ariaLabel: label });
  // A field of one line would drop the line breaks of a text that has some.
  field.oninput = () => change(field.value.replaceAll("⏎", "\n"));
  return { inputs: [field], show: (value) => showText(field, String(value ?? "").replaceAll("\n", "⏎")) };
}

function addressControl({ label }: Parameter, change: Change): Control {
  const field = element("input", { type: "text", ariaLabel: label, spellcheck: false, placeholder: "Its address" });
  field.onchange = () => change(field.value);
  const show = (value: Value) => {
    const path = (value as { image?: Value } | null)?.image ?? value;
    showText(field, typeof path === "string" ? path : "");
  };
  return { inputs: [field], show };
}

/** For any other type: the value as the protocol writes it. What is no JSON goes as text. */
function plainControl({ label }: Parameter, change: Change): Control {
  const field = element("input", { type: "text", ariaLabel: label, spellcheck: false });
  field.onchange = () => {
    try {
      change(JSON.parse(field.value));
    } catch {
      change(field.value);
    }
  };
  return { inputs: [field], show: (value) => showText(field, JSON.stringify(value)) };
}

function controlOf(parameter: Parameter): (parameter: Parameter, change: Change) => Control {
  const { type, value, choices } = parameter;
  if (type === "Int" || type === "Float") return numberControl;
  if (type === "Vec2" || type === "Vec3") return vectorControl;
  if (type === "Color" || (type === "Material" && (value === null || Array.isArray(value)))) return colorControl;
  if (type === "Bool") return switchControl;
  if (type === "Text") return textControl;
  if (FILE_TYPES.includes(type)) return addressControl;
  return choices && !Array.isArray(value) ? choiceControl : plainControl;
}

export class ParameterPanel {
  readonly root = element("div", { className: "parameters" });
  readonly #change: (label: string, value: Value) => void;
  #controls = new Map<string, Control>();
  /** All that the controls were made from. */
  #outline = "";

  constructor(change: (label: string, value: Value) => void) {
    this.#change = change;
    this.root.oninput = ({ target }) => Object.assign((target as HTMLElement).dataset, { typing: "" });
    this.root.addEventListener("change", ({ target }) => delete (target as HTMLElement).dataset.typing, true);
  }

  /** A control keeps what it shows while a newer value of it is `pending`. */
  show(parameters: Parameter[], pending: ReadonlyMap<string, Value>): void {
    const outline = JSON.stringify(parameters.map(({ value: _, ...rest }) => rest));
    if (outline !== this.#outline) {
      this.#outline = outline;
      this.#controls = new Map();
      this.root.replaceChildren(...parameters.map((parameter) => this.#rowOf(parameter)));
    }
    for (const { label, value } of parameters) {
      if (!pending.has(label)) this.#controls.get(label)?.show(value);
    }
  }

  #rowOf(parameter: Parameter): HTMLElement {
    const { label, description } = parameter;
    const control = controlOf(parameter)(parameter, (value) => this.#change(label, value));
    this.#controls.set(label, control);
    const name = element("span", { className: "name" }, label.replaceAll("_", " "));
    const row = element(
      "div",
      { className: "parameter" },
      name,
      element("div", { className: "row" }, ...control.inputs),
    );
    if (description) row.append(element("small", {}, description));
    return row;
  }
}
