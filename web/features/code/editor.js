/** CodeMirror, set up for a few dozen lines of Python in a shadow root. Its colours are in code.css. */
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import { LIMITS } from "../../state/limits.js";

const HIGHLIGHTER = tagHighlighter([
  { tag: tags.keyword, class: "py-keyword" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "py-name" },
  { tag: [tags.number, tags.bool, tags.null], class: "py-number" },
  { tag: tags.string, class: "py-string" },
  { tag: tags.comment, class: "py-comment" },
]);

/** Characters that reorder text could make somebody's code read otherwise than it runs, so all of them are shown. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

/** @type {import("@codemirror/state").StateEffectType<number>} A line's number, or 0 for none. */
const blame = StateEffect.define();

const BLAMED = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, state, changes }) {
    const line = effects.find((effect) => effect.is(blame))?.value;
    if (line === undefined) return marks.map(changes);
    if (!line || line > state.doc.lines) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "blamed" }).range(state.doc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** @typedef {{onEdit: (source: string) => void, onRun: () => void, onTooLong: () => void, onMode: () => void}} Listener */

export class Editor {
  /** Tab indents only once the user has clicked or typed here. Passing through by keyboard, it moves on. */
  indents = false;
  #view;
  #listener;
  /** @type {WeakMap<object, EditorState>} Each text keeps its cursor and its undo history. */
  #states = new WeakMap();
  /** @type {object} */
  #key = {};
  /** The text last given or typed. */
  #source = "";
  #blamed = 0;

  /**
   * @param {ShadowRoot} root
   * @param {Listener} listener
   */
  constructor(root, listener) {
    this.#listener = listener;
    this.#view = new EditorView({ root });
  }

  get element() {
    return this.#view.dom;
  }

  /**
   * @param {object} key What the text belongs to.
   * @param {string} source
   * @param {boolean} locked
   */
  show(key, source, locked) {
    const view = this.#view;
    if (key === this.#key && source === this.#source) return;
    this.#source = source;
    if (key !== this.#key) {
      this.mark(0);
      this.#states.set(this.#key, view.state);
      this.#key = key;
      view.setState(this.#states.get(key) ?? this.#stateOf(source, locked));
      view.scrollDOM.scrollTo(0, 0);
    }
    if (!view.state.doc.eq(view.state.toText(source))) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: source }, scrollIntoView: false });
    }
  }

  /** @param {number} line The one to blame, or 0. */
  mark(line) {
    if (line === this.#blamed) return;
    this.#blamed = line;
    const view = this.#view;
    view.dispatch({ effects: blame.of(line) });
    if (!line || line > view.state.doc.lines) return;
    // Only the editor scrolls: the user may be watching the plot.
    const { top, bottom } = view.lineBlockAt(view.state.doc.line(line).from);
    const { scrollTop, clientHeight } = view.scrollDOM;
    view.scrollDOM.scrollLeft = 0;
    if (top < scrollTop || bottom + 8 > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 3;
  }

  /** @param {number} line */
  goTo(line) {
    const { doc } = this.#view.state;
    this.#view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).to }, scrollIntoView: true });
    this.#view.focus();
  }

  focus() {
    this.#view.focus();
  }

  /** @param {boolean} indents */
  #setMode(indents) {
    if (indents === this.indents) return false;
    this.indents = indents;
    this.#listener.onMode();
    return false;
  }

  /**
   * @param {string} source
   * @param {boolean} locked
   */
  #stateOf(source, locked) {
    const run = () => {
      this.#listener.onRun();
      return true;
    };
    const keys = keymap.of([
      { key: "Mod-Enter", run },
      { key: "Escape", run: () => this.#setMode(false) },
      {
        key: "Tab",
        run: (view) => this.indents && indentMore(view),
        shift: (view) => this.indents && indentLess(view),
      },
      ...defaultKeymap,
      ...historyKeymap,
    ]);
    const edits = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      // What `show` puts in is no edit.
      if (!docChanged || state.doc.eq(state.toText(this.#source))) return;
      this.#source = state.doc.toString();
      if (transactions.some((transaction) => transaction.isUserEvent("input"))) this.#setMode(true);
      this.#listener.onEdit(this.#source);
    });
    const limit = EditorState.changeFilter.of(({ newDoc }) => {
      if (newDoc.length > LIMITS.codeCharacters) this.#listener.onTooLong();
      return newDoc.length <= LIMITS.codeCharacters;
    });
    return EditorState.create({
      doc: source,
      extensions: [
        [pythonLanguage, syntaxHighlighting(HIGHLIGHTER), indentUnit.of("    "), indentOnInput(), bracketMatching()],
        [lineNumbers(), highlightSpecialChars({ addSpecialChars: REORDERING }), BLAMED],
        [history(), keys, edits, limit, EditorState.readOnly.of(locked)],
        EditorView.domEventHandlers({ click: () => this.#setMode(!locked), blur: () => this.#setMode(false) }),
        EditorView.contentAttributes.of({
          "aria-label": "Python code",
          "aria-describedby": "code-keys",
          tabindex: "0",
        }),
      ],
    });
  }
}
