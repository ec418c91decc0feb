// The visible rows of the tree, which the server chooses. It reports clicks, keys and drops.
export default {
  props: { rows: Array, chosen: String, writable: Boolean },
  data: () => ({ dragged: null, target: null }),
  template: `
    <div class="tree" role="tree" tabindex="0" @keydown="key">
      <div v-for="row in rows" :key="row.key" role="treeitem" class="node"
           :class="{chosen: row.key === chosen, target: row.key === target}"
           :aria-level="row.level + 1" :aria-label="row.name"
           :style="{paddingLeft: Math.min(row.level, 30) * 18 + 'px'}" :draggable="writable && !row.more"
           @click="$emit(row.more ? 'more' : 'choose', row.key)"
           @dragstart="dragged = row; $event.dataTransfer.setData('text/plain', row.name)"
           @dragend="dragged = target = null" @dragover="over(row, $event)" @drop.prevent="drop(row)">
        <button v-if="row.children" class="twist" tabindex="-1" :aria-label="row.open ? 'Close' : 'Open'"
                @click.stop="$emit('twist', row.key)">
          <q-icon :name="row.open ? 'expand_more' : 'chevron_right'" size="18px" />
        </button>
        <span v-else class="twist"></span>
        <span class="name" :class="{deprecated: row.deprecated, 'text-primary': row.more}">{{ row.name }}</span>
        <span v-if="row.children" class="count">{{ row.children.toLocaleString() }}</span>
      </div>
    </div>`,
  watch: {
    chosen: {
      immediate: true,
      handler() {
        this.$nextTick(() => this.$el.querySelector(".chosen")?.scrollIntoView({ block: "nearest" }));
      },
    },
  },
  methods: {
    over(row, event) {
      if (!this.dragged || row.more || row.id === this.dragged.id) return;
      event.preventDefault();
      this.target = row.key;
    },
    drop(row) {
      this.$emit("move", { id: this.dragged.id, from: this.dragged.parent, to: row.id, key: row.key });
    },
    key(event) {
      const rows = this.rows.filter((row) => !row.more);
      const at = rows.findIndex((row) => row.key === this.chosen);
      const next = rows[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
      if (next) this.$emit("choose", next.key);
      else if (rows[at]?.children && event.key === (rows[at].open ? "ArrowLeft" : "ArrowRight")) this.$emit("twist", this.chosen);
      else return;
      event.preventDefault();
    },
  },
};
