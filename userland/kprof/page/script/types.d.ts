/* The shapes that the modules share. Those named Raw are written by the C files of the page. */

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: "deflate");
}

/** The first byte and the length of something in the bulk. */
type Place = [number, number];

interface RawPage {
    sheets: RawSheet[];
    code?: Place;
}

interface RawSheet {
    hasCommonUnit: boolean;
    sides: RawSide[];
    /** Name, realm, image, address, whether it is inlined, and whether the table leaves it out. */
    frames: [string, string, string, string, number, number][];
}

type OwnerField = "process" | "thread" | "cpu" | "key";
type RawOwner = Record<OwnerField, string>;

interface RawTrace {
    firstTime: number;
    runs: number;
    fullFrom: number | null;
    isBlocked: boolean;
    isPruned: boolean;
    labels: string[];
    interrupts: Place;
    markTime: Place;
    markOwner: Place;
    markLabel: Place;
    markLow: Place;
    markHigh: Place;
}

type RawPlacedCounts = Record<"listing" | "offset" | "count", Place>;

type ColumnName =
    "siteFrame" | "siteListing" | "siteOffset" | "nodeParent" | "nodeSite" |
    "entryNode" | "entryOwner" | "entryWhen" | "entryAmount" | "entryCount" | "entryMax" |
    "functionFrame" | "functionListing" | "functionCalls" | "functionRecursive" |
    "functionEstimate" | "edgeCaller" | "edgeCallee" | "edgeCalls" | "edgeEstimate";

interface RawSide extends Record<ColumnName, Place> {
    profile: string;
    kernel: string;
    buildId: string;
    cpus: number;
    measure: string;
    unit: string;
    keyName: string;
    /** The amount that makes a second, or 0. */
    rate: number;
    isCpuTime: boolean;
    isSampled: boolean;
    isBilled: boolean;
    isByFunction: boolean;
    hasStacks: boolean;
    /** Of samples without a stack, which the entries cannot give to their threads. */
    hasThreadTotals: boolean;
    isFiltered: boolean;
    notes: string[];
    caveats: string[];
    trace?: RawTrace;
    /** In nanoseconds. */
    sliceBounds?: number[];
    owners: RawOwner[];
    callsFrom: RawPlacedCounts;
    blockRuns: RawPlacedCounts;
}

interface RawListing {
    number: number;
    name: string;
    address: string;
    problem: string | null;
    /** Offset, file counted from 1 or else 0, line, and the instruction. */
    rows: [number, number, number, string][];
}

interface RawFile {
    path: string;
    isFound: boolean;
    isNewer: boolean;
    lines: [number, string][];
}

interface RawCode {
    listings: RawListing[];
    files: RawFile[];
}

interface Frame {
    index: number;
    name: string;
    /** What the address calls it: its name, unless that is taken. */
    id: string;
    realm: string;
    image: string;
    address: string;
    isInlined: boolean;
    isHidden: boolean;
}

/** Stacks of frames, for all sides. Node 0 is the root, and parents come first. */
interface Tree {
    size: number;
    parent: Int32Array;
    frame: Int32Array;
    /** These two have 0 for none. */
    firstChild: Int32Array;
    nextSibling: Int32Array;
    /** Its frame is not among its ancestors', so a recursive stack counts once. */
    isOutermost: Uint8Array;
}

interface Edge {
    caller: number;
    callee: number;
    calls: number;
    estimate: number;
}

/** Its own nodes are call sites; see ledger.h. */
interface Side {
    raw: RawSide;
    nodeParent: Int32Array;
    nodeSite: Int32Array;
    treeNode: Int32Array;
    entries: Record<"node" | "owner" | "when" | "amount" | "count" | "max", Float64Array>;
    whole: number;
    edges: Edge[];
    /** For each frame, in the whole profile. */
    calls: Float64Array;
    recursiveCalls: Float64Array;
    estimate: Float64Array;
}

interface Sheet {
    raw: RawSheet;
    /** The last is the root's. */
    frames: Frame[];
    frameIds: Map<string, Frame>;
    tree: Tree;
    sides: Side[];
}

/** Of nodes or of frames. The count is of bills; or in a trace, of calls. */
type Tally = Record<"amount" | "count" | "max", Float64Array>;

/** One side, summed over a selection. */
interface Sums {
    side: Side;
    whole: number;
    /** Of the side's own nodes, of the tree's alone and with their children, and of frames. */
    atSites: Tally;
    self: Tally;
    total: Tally;
    frameSelf: Float64Array;
    frameTotal: Tally;
    calls: Float64Array;
    recursiveCalls: Float64Array;
}

type Stretch = Record<"from" | "until", number>;

interface Narrowing {
    owner: Partial<RawOwner>;
    range: Stretch | null;
}

/** A frame as the graph has it. The arrays have a number for each side. */
interface Branch {
    parent: Branch | null;
    frame: Frame;
    totals: number[];
    count: number;
    max: number;
    /** Upright, its node of the tree. */
    node: number;
    /** Inverted, two nodes for each stack through it: the stack's innermost, and its own. */
    walks: number[] | null;
    children: Branch[] | null;
}

interface Graph {
    sheet: Sheet;
    isInverted: boolean;
    /** The side that gives the widths. */
    side: number;
    /** For each side, of the stacks that the zoom in the other direction leaves. */
    selves: Tally[];
    totals: Tally[];
    root: Branch;
}

/** Where some frames lie in the tree. */
interface Finding {
    isFound: Uint8Array;
    /** For each node: whether one is at it or among its ancestors; and at it or its descendants. */
    isAbove: Uint8Array;
    isBelow: Uint8Array;
}

/** One branch, or several siblings that are each too narrow to see. Widths are fractions. */
interface Box {
    branches: Branch[];
    depth: number;
    left: number;
    width: number;
    kind: "ancestor" | "open" | "narrow";
}

type ViewText =
    OwnerField | "measure" | "from" | "until" | "start" | "end" | "group" | "inverted" |
    "search" | "function" | "sort" | "code" | "widths" | "amounts";

/** All that the address holds. Empty means the default. */
interface View extends Record<ViewText, string> {
    zoom: string[];
    callers: string[];
}

/** What follows from the view. */
interface Scene {
    page: RawPage;
    view: View;
    sheet: Sheet;
    selection: Narrowing;
    isNarrowed: boolean;
    sums: Sums[];
    graph: Graph;
    zoomed: Branch[];
    /** Null unless there is a valid search. */
    matches: Finding | null;
    picked: Frame | null;
    picks: Finding | null;
}

interface Change {
    /** In points of share, or in the common unit. */
    size: number;
    isNoise: boolean;
}

interface Column<Row> {
    key: string;
    title: string;
    hint?: string;
    /** For a column of text, which is not aligned as numbers are. */
    className?: string;
    cell: (row: Row) => (Node | string)[];
    /** What it sorts by. */
    value?: (row: Row) => number | string;
    /** From 0 to 1, for a bar. */
    share?: (row: Row) => number;
}

/** A row of the timeline. Its items are in order, and do not overlap. */
interface Lane {
    cpu: string;
    name: string;
    kind: "thread" | "interrupt" | "marks" | "slices";
    /** What a click on its name chooses. */
    choice: Partial<View> | null;
    begins: Float64Array;
    ends: Float64Array;
    /** The sum of the amounts of the items before each, and of all. */
    before: Float64Array;
    /** The amount in a unit of time that fills the lane. */
    fullRate: number;
    describe: (item: number) => string[];
}

type LaneTitle = Pick<Lane, "cpu" | "name" | "kind" | "choice"> & {amount: number};

interface Timeline {
    lanes: Lane[];
    whole: Stretch;
    /** Whether times are nanoseconds, and not cycles. */
    hasSeconds: boolean;
    remarks: string[];
}
