// The grid: cursor, selection, clipboard and the cell editor. Row 0 holds the types. It changes nothing itself:
// each action goes to the server, which answers with new `columns`.
const SPARE_ROWS = 30;
const SPARE_COLUMNS = 4;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-20, 0], PageDown: [20, 0] };

export default {
  props: { columns: Array, top: String, revision: String, writable: Boolean, completions: Array },
  data: () => ({ cursor: [0, 0], anchor: [0, 0], editor: null, options: [], option: -1, cut: null, awaited: null }),
  template: `
    <div class="sheet" tabindex="0" role="grid" aria-label="Spreadsheet" @keydown="key">
      <table>
        <thead><tr><th></th><th v-for="c in width">{{ letters(c - 1) }}</th></tr></thead>
        <tbody>
          <tr v-for="(_, r) in height" :class="{types: !r}">
            <th>{{ r + 1 }}</th>
            <td v-for="(_, c) in width" :data-cell="letters(c) + (r + 1)" :class="looks(r, c)"
                :title="cell(r, c)?.outside ? 'Not in the terminology' : cell(r, c)?.name"
                @mousedown="press(r, c, $event)" @mouseenter="$event.buttons === 1 && !editor && (cursor = [r, c])"
                @dblclick="editor || edit()" @contextmenu="within(r, c) || go(r, c)">
              <div v-if="cell(r, c)" class="cell">
                <span :class="{deprecated: cell(r, c).deprecated}">{{ cell(r, c).name }}</span>
                <button v-if="!r || cell(r, c).children" tabindex="-1" title="Open the next level"
                        @mousedown.stop @click="$emit('open', cell(r, c).id)">{{ cell(r, c).children }} ›</button>
              </div>
              <div v-else-if="r && r === columns[c]?.cells.length + 1 && columns[c].children >= r" class="cell">
                <button @mousedown.stop @click="$emit('more')">{{ columns[c].children - r + 1 }} more</button>
              </div>
              <div v-else-if="writable && !r && c === columns.length" class="cell hint">new type</div>
              <template v-if="editor && r === cursor[0] && c === cursor[1]">
                <input v-model="editor.text" aria-label="Cell" autocomplete="off" @input="complete" @blur="save">
                <ul v-if="options.length" role="listbox">
                  <li v-for="(name, i) in options" role="option" :class="{chosen: i === option}"
                      @mousedown.prevent.stop="option = i; save()">{{ name }}</li>
                </ul>
              </template>
            </td>
          </tr>
        </tbody>
      </table>
      <slot></slot>
    </div>`,
  computed: {
    width() {
      return Math.max(8, this.columns.length + SPARE_COLUMNS);
    },
    height() {
      return Math.max(0, ...this.columns.map((column) => column.cells.length)) + SPARE_ROWS;
    },
    box() {
      const span = (axis) => [this.cursor[axis], this.anchor[axis]].sort((a, b) => a - b);
      return [...span(0), ...span(1)];
    },
  },
  watch: {
    // Columns stand in the order of their names, so the cursor follows its column when they shift.
    columns(now, before) {
      const id = before[this.cursor[1]]?.id;
      const at = now.findIndex((column) => (id ? column.id === id : column.name === this.awaited));
      if (at >= 0 && at !== this.cursor[1]) this.go(this.cursor[0], at);
    },
    top() {
      this.go(0, 0);
    },
  },
  mounted() {
    this.listeners = Object.entries({ copy: this.copy, cut: this.copy, paste: this.paste });
    for (const [name, listener] of this.listeners) document.addEventListener(name, listener);
    new ResizeObserver(this.showCursor).observe(this.$el);
    this.$el.focus();
  },
  unmounted() {
    for (const [name, listener] of this.listeners) document.removeEventListener(name, listener);
  },
  methods: {
    letters(c) {
      return (c >= 26 ? this.letters(Math.floor(c / 26) - 1) : "") + String.fromCharCode(65 + (c % 26));
    },
    cell(r, c) {
      return r ? this.columns[c]?.cells[r - 1] : this.columns[c];
    },
    within(r, c) {
      return r >= this.box[0] && r <= this.box[1] && c >= this.box[2] && c <= this.box[3];
    },
    looks(r, c) {
      const cell = this.cell(r, c);
      return {
        selected: this.within(r, c) && String(this.cursor) !== String(this.anchor),
        cursor: r === this.cursor[0] && c === this.cursor[1],
        outside: cell?.outside,
        cut: cell && this.cut?.ids.has(cell.id),
      };
    },
    area() {
      const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
      return range(this.box[0], this.box[1]).map((r) => range(this.box[2], this.box[3]).map((c) => [r, c]));
    },
    selection() {
      const filled = this.area().flat().filter(([r, c]) => this.cell(r, c));
      const cells = filled.map(([r, c]) => {
        const { id, name, children } = this.cell(r, c);
        return { id, name, children, is_type: !r, parent: r ? this.columns[c].id : this.top };
      });
      return { cells, column: this.columns[this.cursor[1]]?.id ?? null, revision: this.revision };
    },
    go(r, c, extend) {
      this.cursor = [Math.max(0, Math.min(r, this.height - 1)), Math.max(0, Math.min(c, this.width - 1))];
      if (!extend) this.anchor = this.cursor;
      this.$nextTick(() => {
        this.showCursor();
        if (this.editor) this.$el.querySelector("input").focus();
      });
    },
    showCursor() {
      this.$el.querySelector("td.cursor")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
    press(r, c, event) {
      if (event.button || event.target.tagName === "INPUT") return;
      this.save();
      this.go(r, c, event.shiftKey);
    },
    key(event) {
      if (event.isComposing) return;
      const [r, c] = this.cursor;
      const { key, shiftKey } = event;
      const command = event.ctrlKey || event.metaKey;
      if (this.editor) {
        if (key === "Escape") this.close();
        else if (this.options.length && ["ArrowDown", "ArrowUp"].includes(key))
          this.option = Math.max(-1, Math.min(this.option + STEPS[key][0], this.options.length - 1));
        else if (["Enter", "Tab"].includes(key)) {
          this.save();
          this.go(r + (key === "Enter"), c + (key === "Tab") * (shiftKey ? -1 : 1));
        } else return;
      } else if (event.altKey && key === "ArrowDown" && this.cell(r, c)) this.$emit("open", this.cell(r, c).id);
      else if (event.altKey && key === "ArrowUp") this.$emit("up");
      else if (key in STEPS) this.go(r + STEPS[key][0], c + STEPS[key][1], shiftKey);
      else if (key === "Tab" && (shiftKey ? c : c < this.width - 1)) this.go(r, c + (shiftKey ? -1 : 1));
      else if (key === "Home") this.go(command ? 0 : r, 0, shiftKey);
      else if (key === "End") this.go(r, this.columns.length - 1, shiftKey);
      else if (command && key === "a") [this.anchor, this.cursor] = [[this.height - SPARE_ROWS, Math.max(0, this.columns.length - 1)], [0, 0]];
      else if (key === "Escape") this.cut = null;
      else if (["Enter", "F2"].includes(key)) this.edit();
      else if (["Delete", "Backspace"].includes(key)) this.$emit("clear", this.selection());
      else if (key === "Insert") this.insert(!r);
      else if ([...key].length === 1 && !command) this.edit(key);
      else return;
      event.preventDefault();
    },
    insert(type) {
      const c = this.cursor[1];
      if (type || !this.columns[c]) this.go(0, this.columns.length);
      else this.go(this.columns[c].cells.length + 1, c);
      this.edit("");
    },
    edit(typed) {
      if (!this.writable) return;
      const cell = this.cell(...this.cursor);
      this.editor = { text: typed ?? cell?.name ?? "", cell, revision: this.revision };
      this.go(...this.cursor);
      if (typed) this.complete();
    },
    async complete() {
      const { editor } = this;
      const { text } = editor;
      const ask = (url) => fetch(`${url}?limit=6&q=${encodeURIComponent(text)}`).then((r) => (r.ok ? r.json() : []));
      const found = text.trim() ? (await Promise.all(this.completions.map(ask))).flat() : [];
      if (this.editor !== editor || editor.text !== text) return;
      this.options = [...new Set(found.map((match) => match.name ?? match))].slice(0, 8);
      this.option = -1;
    },
    save() {
      if (!this.editor) return;
      const { cell, revision } = this.editor;
      const text = (this.options[this.option] ?? this.editor.text).trim();
      const [r, c] = this.cursor;
      this.close();
      if (!text || text === cell?.name) return;
      if (cell) this.$emit("rename", { id: cell.id, name: text, revision });
      else this.fill(r, c, text, false);
      if (!cell && !r) this.awaited = text;
    },
    close() {
      [this.editor, this.options, this.option] = [null, [], -1];
      this.$el.focus();
    },
    fill(r, c, text, pasted) {
      // A type that was typed a moment ago may not be back from the server yet.
      const types = this.columns.slice(c).map((column) => `id:${column.id}`);
      this.$emit("fill", { text, pasted, with_types: !r, types: types.length || !r || !this.awaited ? types : [this.awaited] });
    },
    copy(event) {
      if (document.activeElement !== this.$el) return;
      const quoted = (name) => (/^'*[\s]*[=+\-@]/.test(name) ? `'${name}` : name).replace(/^(?=.*["\t\n])([^]*)$/, (all) => `"${all.replaceAll('"', '""')}"`);
      const text = this.area().map((row) => row.map((at) => quoted(this.cell(...at)?.name ?? "")).join("\t")).join("\n");
      const selection = this.selection();
      this.cut = event.type === "cut" ? { ...selection, text, ids: new Set(selection.cells.map((cell) => cell.id)) } : null;
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    },
    paste(event) {
      if (document.activeElement !== this.$el) return;
      const text = event.clipboardData.getData("text/plain").replaceAll("\r\n", "\n");
      const [r, , c] = this.box;
      if (this.cut?.text !== text) this.fill(r, c, text, true);
      else if (!r || this.columns[c]) this.$emit("move", { ...this.cut, column: r ? this.columns[c].id : this.top });
      this.cut = null;
      event.preventDefault();
    },
  },
};
