// Shows the data that src/page.rs wrote. Text from the program reaches the page only as text nodes, never as markup.

/**
 * @typedef {object} Message
 * @property {string} severity
 * @property {number} origin A position in `Data.origins`.
 * @property {string} text
 */

/**
 * @typedef {object} Step
 * @property {"ir" | "unchanged" | "listing" | "failure"} kind
 * @property {string} title
 * @property {string} summary
 * @property {Message[]} messages
 * @property {string} [pipeline] The pass with its options and nesting.
 * @property {number} [seconds]
 * @property {number[]} [texts] For each line, a position in `Data.texts`.
 * @property {number[]} [origins] For each line, a position in `Data.origins`.
 * @property {number} [base] The step with the program that this one started from.
 * @property {[number, number, number, number][]} [hunks] The start and end of the lines that went, and of those that came.
 * @property {[string, number][]} [counts] The number of ops of each dialect.
 */

/**
 * @typedef {object} Data
 * @property {string} file
 * @property {string[]} source
 * @property {string[]} texts
 * @property {number[][]} origins Sets of source lines, which count from 1.
 * @property {Step[]} steps
 */

/**
 * @typedef {object} Row
 * @property {string} text
 * @property {number} number
 * @property {number[]} from The source lines that it came from.
 * @property {"" | "added" | "removed"} change
 */

const ROW_HEIGHT = 19;
/** Rows are made in batches of this many, so that a short scroll keeps selected text. */
const BATCH = 40;
const MAX_MESSAGES = 1000;
const SIGNS = { "": " ", added: "+", removed: "−" };
const TOKEN_CLASSES = ["comment", "literal", "value", "name", "literal"];
const TOKENS =
  /(\/\/.*|(?:^|\s)#\s.*)|("(?:\\.|[^"\\])*"?)|([%^][\w$#]+)|(@[\w$.]+|[a-z_]\w*(?:\.\w+)+)|(\d[\w.]*)|\w+/g;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
function duration(seconds) {
  return seconds >= 1 ? `${seconds.toFixed(2)} s` : `${(seconds * 1000).toFixed(seconds >= 0.01 ? 0 : 2)} ms`;
}

/** @param {string} text */
function coloured(text) {
  /** @type {(Node | string)[]} */
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    const className = TOKEN_CLASSES.find((_, group) => match[group + 1]);
    if (className) {
      pieces.push(text.slice(end, match.index), make("span", className, match[0]));
      end = match.index + match[0].length;
    }
  }
  return [...pieces, text.slice(end)];
}

/** A scrolling list of lines, of which only those in sight are elements. */
class CodeView {
  /**
   * @param {HTMLElement} frame
   * @param {(row: Row, position: number) => string} classesOf
   * @param {(row: Row, position: number) => void} onClick
   */
  constructor(frame, classesOf, onClick) {
    this.frame = frame;
    this.classesOf = classesOf;
    this.sheet = frame.appendChild(make("div", "sheet"));
    /** @type {Row[]} */
    this.rows = [];
    this.first = 0;
    frame.addEventListener("scroll", () => this.firstWanted() !== this.first && this.draw());
    new ResizeObserver(() => this.draw()).observe(frame);
    frame.addEventListener("click", (event) => {
      const position = Math.floor((event.clientY - this.sheet.getBoundingClientRect().top) / ROW_HEIGHT);
      const row = this.rows[position];
      if (row && event.target !== frame && getSelection()?.isCollapsed) onClick(row, position);
    });
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    const gutter = String(rows.length).length + 3;
    const width = rows.reduce((most, row) => Math.max(most, row.text.length), 0) + gutter + 12;
    this.sheet.style.cssText = `height: ${rows.length * ROW_HEIGHT}px; width: ${width}ch; --gutter: ${gutter}ch`;
    this.sheet.replaceChildren();
    this.draw();
  }

  firstWanted() {
    return Math.max(0, Math.floor(this.frame.scrollTop / ROW_HEIGHT / BATCH) - 1) * BATCH;
  }

  draw() {
    this.first = this.firstWanted();
    const inSight = this.rows.slice(this.first, this.first + 3 * BATCH + this.frame.clientHeight / ROW_HEIGHT);
    const elements = inSight.map((row, offset) => {
      const element = make(
        "div",
        `row ${row.change} ${this.classesOf(row, this.first + offset)}`,
        ...coloured(row.text),
      );
      Object.assign(element.dataset, { number: row.number, sign: SIGNS[row.change] });
      return element;
    });
    this.sheet.style.paddingTop = `${this.first * ROW_HEIGHT}px`;
    this.sheet.replaceChildren(...elements);
  }

  /**
   * Scrolls to a row, unless it is in sight.
   * @param {number} position
   */
  reveal(position) {
    const { scrollTop, clientHeight } = this.frame;
    const top = position * ROW_HEIGHT;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) this.frame.scrollTop = top - clientHeight / 4;
    this.draw();
  }
}

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const findBox = inputById("find");
const diffBox = inputById("diff");
const unchangedBox = inputById("unchanged");

const state = {
  step: 0,
  /** The chosen source line, or 0. */
  line: 0,
  /** @type {number[]} The rows of the program that `n` and `p` go to. */
  stops: [],
  /** The row that they last went to. */
  current: -1,
};

/** @param {Step} step */
function baseOf(step) {
  return step.base === undefined ? undefined : data.steps[step.base];
}

/**
 * The step that holds the lines to show for `step`.
 * @param {Step} step
 */
function holderOf(step) {
  return step.kind === "unchanged" ? (baseOf(step) ?? step) : step;
}

/**
 * @param {Step} step
 * @param {boolean} withDiff
 */
function rowsOf(step, withDiff) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {(holder: Step, start: number, end: number, change: Row["change"]) => void} */
  const add = ({ texts = [], origins = [] }, start, end, change) => {
    for (let at = start; at < Math.min(end, texts.length); at++) {
      rows.push({ text: data.texts[texts[at]], number: at + 1, from: data.origins[origins[at]], change });
    }
  };
  let done = 0;
  for (const [goneStart, goneEnd, start, end] of (withDiff && step.hunks) || []) {
    add(step, done, start, "");
    add(baseOf(step) ?? step, goneStart, goneEnd, "removed");
    add(step, start, end, "added");
    done = end;
  }
  add(holderOf(step), done, Infinity, "");
  return rows;
}

/** @param {Row} row */
function isLit(row) {
  return row.from.includes(state.line);
}

/** @param {Row} row */
function isFound(row) {
  return findBox.value !== "" && row.text.includes(findBox.value);
}

const source = new CodeView(
  byId("source"),
  (row) => (isLit(row) ? "lit" : ""),
  (row) => chooseLine(row.number === state.line ? 0 : row.number),
);

const program = new CodeView(
  byId("program"),
  (row, position) => {
    const classes = {
      lit: isLit(row),
      found: isFound(row),
      current: position === state.current,
      idle: !row.from.length,
    };
    return Object.entries(classes)
      .flatMap(([name, isOn]) => (isOn ? name : []))
      .join(" ");
  },
  // Clicking again goes on to the row's next source line, such as the call that it was inlined at.
  (row, position) =>
    row.from.length && chooseLine(row.from[(row.from.indexOf(state.line) + 1) % row.from.length], position),
);

/**
 * Finds what `n` and `p` go to: what was searched for, or else the lit lines, or else the changes. Goes to the first.
 * @param {number} [from] The row to stay at instead.
 */
function findStops(from) {
  const { rows } = program;
  /** @type {(row: Row) => boolean} */
  const isLitAndKept = (row) => isLit(row) && row.change !== "removed";
  /** @type {(row: Row) => boolean} */
  const isMarked = state.line ? isLitAndKept : (row) => row.change !== "";
  state.stops = [];
  rows.forEach((row, at) => {
    if (findBox.value ? isFound(row) : isMarked(row) && !(at && isMarked(rows[at - 1]))) state.stops.push(at);
  });
  const count = rows.filter(isLitAndKept).length;
  byId("selection").textContent = state.line
    ? `line ${state.line} became ${counted(count, "line")}`
    : "Click a line to follow it";
  goTo(from ?? state.stops[0] ?? -1);
}

/** @param {number} row */
function goTo(row) {
  state.current = row;
  const place = state.stops.filter((stop) => stop <= row).length;
  const what = findBox.value ? "match" : state.line ? "place" : "change";
  byId("position").textContent = place ? `${what} ${place} of ${state.stops.length}` : findBox.value && "no match";
  if (row < 0) program.draw();
  else program.reveal(row);
}

/** @param {1 | -1} direction */
function moveStop(direction) {
  const stops = direction > 0 ? state.stops : [...state.stops].reverse();
  goTo(stops.find((stop) => (stop - state.current) * direction > 0) ?? stops[0] ?? -1);
}

/**
 * @param {Step} step
 * @param {number} position
 */
function stepButton(step, position) {
  const facts = make("span", "facts");
  if (step.hunks) {
    const [gone, come] = [0, 2].map((at) => step.hunks?.reduce((sum, hunk) => sum + hunk[at + 1] - hunk[at], 0));
    facts.append(make("span", "plus", `+${come}`), make("span", "minus", `−${gone}`));
  } else {
    facts.append(step.texts ? counted(step.texts.length, "line") : step.kind === "failure" ? "failed" : "no change");
  }
  if (step.messages.length && step.kind !== "failure") {
    facts.append(make("span", "noted", counted(step.messages.length, "remark")));
  }
  const time = make("span", "time", step.seconds === undefined ? "" : duration(step.seconds));
  time.style.setProperty("--share", `${(100 * (step.seconds ?? 0)) / longestSeconds}%`);
  const button = make(
    "button",
    `step ${step.kind}`,
    make("span", "title", step.title),
    make("span", "hits"),
    facts,
    time,
  );
  button.title = step.pipeline ?? step.summary;
  button.addEventListener("click", () => chooseStep(position));
  return button;
}

/** @param {Step} step */
function isQuiet(step) {
  return step.kind === "unchanged" && !step.messages.length;
}

function drawSteps() {
  buttons.forEach((button, position) => {
    const isChosen = position === state.step;
    button.setAttribute("aria-current", String(isChosen));
    button.tabIndex = isChosen ? 0 : -1;
    if (button.parentElement)
      button.parentElement.hidden = isQuiet(data.steps[position]) && !unchangedBox.checked && !isChosen;
  });
}

/** @param {Step} step */
function drawCounts(step) {
  const now = new Map(step.counts);
  const before = new Map(baseOf(step)?.counts ?? step.counts);
  const [shares, counts] = [byId("shares"), byId("counts")];
  shares.replaceChildren();
  counts.replaceChildren();
  for (const dialect of [...new Set([...now.keys(), ...before.keys()])].sort()) {
    const count = now.get(dialect) ?? 0;
    const growth = count - (before.get(dialect) ?? 0);
    const item = counts.appendChild(make("li", "", make("span", "swatch"), dialect, make("b", "", String(count))));
    if (growth) item.append(growth > 0 ? make("span", "plus", `+${growth}`) : make("span", "minus", `−${-growth}`));
    // The golden angle keeps any number of hues apart.
    const hue = `--hue: ${215 + 137.5 * dialects.indexOf(dialect)}`;
    item.style.cssText = hue;
    if (count) shares.appendChild(make("span", "")).style.cssText = `${hue}; flex: ${count}`;
  }
}

/** @param {Message[]} messages */
function drawMessages(messages) {
  const items = messages.slice(0, MAX_MESSAGES).map(({ severity, origin, text }) => {
    const [line] = data.origins[origin];
    const button = make("button", "", make("b", "", severity), make("span", "place", line ? `line ${line}` : ""), text);
    button.addEventListener("click", () => line && chooseLine(line));
    return make("li", severity, button);
  });
  if (messages.length > items.length) items.push(make("li", "place", `… ${messages.length - items.length} more`));
  byId("messages").replaceChildren(...items);
}

function remember() {
  history.replaceState(null, "", `#step=${state.step}${state.line ? `&line=${state.line}` : ""}`);
}

/** @param {number} position */
function chooseStep(position) {
  const step = data.steps[position];
  const hadFocus = byId("steps").contains(document.activeElement);
  state.step = position;
  byId("title").textContent = step.title;
  byId("summary").textContent = step.summary;
  byId("pipeline").textContent = step.pipeline?.replace(/^builtin\.module\((.*)\)$/s, "$1") ?? "";
  byId("about").title = step.pipeline ?? "";
  drawSteps();
  buttons[position].scrollIntoView({ block: "nearest" });
  if (hadFocus) buttons[position].focus();
  drawCounts(step);
  drawMessages(step.messages);
  // A step that failed shows the program that it was given.
  const shown = step.kind === "failure" ? data.steps.slice(0, position).findLast(({ kind }) => kind === "ir") : step;
  program.show(shown ? rowsOf(shown, diffBox.checked && shown === step) : []);
  findStops();
  remember();
}

/** @param {1 | -1} direction */
function moveStep(direction) {
  let position = state.step + direction;
  while (buttons[position]?.parentElement?.hidden) position += direction;
  if (buttons[position]) chooseStep(position);
}

/**
 * @param {number} line
 * @param {number} [clicked] The row of the program that led to it.
 */
function chooseLine(line, clicked) {
  state.line = line;
  const lit = data.origins.map((lines) => Number(lines.includes(line)));
  data.steps.forEach((step, position) => {
    const count = holderOf(step).origins?.reduce((sum, origin) => sum + lit[origin], 0);
    buttons[position].children[1].textContent = count ? String(count) : "";
  });
  if (line) source.reveal(line - 1);
  else source.draw();
  findStops(clicked);
  remember();
}

/** @param {1 | -1} direction */
function moveLine(direction) {
  chooseLine(Math.min(Math.max(state.line + direction, 1), data.source.length));
}

function clear() {
  findBox.value = "";
  findBox.blur();
  chooseLine(0);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => moveStep(-1),
  ArrowRight: () => moveStep(1),
  ArrowUp: () => moveLine(-1),
  ArrowDown: () => moveLine(1),
  n: () => moveStop(1),
  p: () => moveStop(-1),
  d: () => diffBox.click(),
  u: () => unchangedBox.click(),
  "/": () => findBox.focus(),
  Escape: clear,
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.target === findBox && event.key !== "Escape") {
    if (event.key === "Enter") moveStop(event.shiftKey ? -1 : 1);
    return;
  }
  const scrolls = event.shiftKey && event.key.startsWith("Arrow");
  if (event.ctrlKey || event.metaKey || event.altKey || scrolls || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** Goes where the address says, or else to the step that failed, or else to the first. */
function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const failed = data.steps.findIndex((step) => step.kind === "failure");
  const [step, line] = [Number(address.get("step") ?? failed), Number(address.get("line"))];
  chooseStep(data.steps[step] ? step : 0);
  chooseLine(data.source[line - 1] === undefined ? 0 : line);
}

const dialects = [...new Set(data.steps.flatMap((step) => step.counts?.map(([dialect]) => dialect) ?? []))];
const longestSeconds = Math.max(1e-9, ...data.steps.map((step) => step.seconds ?? 0));
const buttons = data.steps.map(stepButton);

document.title = `${data.file} · tahr explore`;
byId("file").textContent = data.file;
byId("steps").append(...buttons.map((button) => make("li", "", button)));
byId("unchanged-label").textContent = `Show ${data.steps.filter(isQuiet).length} unchanged`;
const totalSeconds = data.steps.reduce((sum, step) => sum + (step.seconds ?? 0), 0);
byId("total").textContent = `${counted(data.steps.length, "step")} in ${duration(totalSeconds)}`;
source.show(data.source.map((text, at) => ({ text, number: at + 1, from: [at + 1], change: "" })));

diffBox.addEventListener("change", () => chooseStep(state.step));
unchangedBox.addEventListener("change", drawSteps);
findBox.addEventListener("input", () => findStops());
byId("next").addEventListener("click", () => moveStop(1));
byId("previous").addEventListener("click", () => moveStop(-1));
byId("theme").addEventListener("click", switchTheme);
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
if (data.steps.length) followAddress();
