// Generated from plan/src/wire by `UPDATE_WIRE=1 cargo test -p planseat-plan --test page_types`.

/** The most bytes of UTF-8 that a plan holds. */
export const PLAN_BYTES = 10485760;

/** The most bytes of one image. */
export const IMAGE_BYTES = 10485760;

/** A heading further down is not the title. */
export const TITLE_WITHIN_CHARS = 4000;

/** A longer title is cut. */
export const TITLE_CHARS = 200;

/** The HTML that is drawn. */
export const HTML_TAGS = ["a","b","blockquote","br","caption","code","dd","del","details","div","dl","dt","em","figcaption","figure","h1","h2","h3","h4","h5","h6","hr","i","img","ins","kbd","li","mark","ol","p","picture","pre","q","rp","rt","ruby","s","samp","small","source","span","strike","strong","sub","summary","sup","table","tbody","td","tfoot","th","thead","tr","tt","u","ul","var"];

/** Each may do all that those before it may. */
export const ACCESS_LEVELS: Access[] = ["viewer","commenter","editor","owner"];

/** The least access that the channel demands. */
export const NEEDS = {
  "read": "viewer",
  "comment": "commenter",
  "edit": "editor",
  "ask": "editor",
  "decide": "editor",
  "file": "editor",
  "tasks": "editor"
} as const;

/**
 * What someone may do with a plan. Each may do all that those before it may.
 */
export type Access = "viewer" | "commenter" | "editor" | "owner";

export type Actor = { id: ActorId, kind: ActorKind, name: string,
/**
 * Only on a team server. A person serves only themselves.
 */
service?: Service, };

/**
 * A person or an agent.
 */
export type ActorId = string;

export type ActorKind = "person" | "agent";

/**
 * An agent that has sat at this plan. Whether it is here now is told by `seats`.
 */
export type AgentRecord = { actor: ActorId, role: Role, takes_orders: boolean,
/**
 * The people whose requests it takes. None for everyone.
 */
serves: Array<ActorId> | null,
/**
 * The shell command that starts its seat again.
 */
command: string, declared: Declared,
/**
 * It came as an observer, and the person has not said what it should be.
 */
asking: boolean,
/**
 * It is handed no new request.
 */
paused: boolean,
/**
 * The request whose reply waits for the person's answer.
 */
question: MessageNumber | null,
/**
 * The request that it has made a draft for.
 */
drafting: MessageNumber | null,
/**
 * The alias of the model with which its seat splits orders.
 */
planner: string | null,
/**
 * Its name among the agents that a seat can run, if it is one of those.
 */
hosted: string | null, };

export type Approval = { by: ActorId, at: Time, revision: Revision, note: string | null, report: Report | null,
/**
 * The number of the version that was approved, before any amendment.
 */
version: number,
/**
 * How many places have been amended since.
 */
amended: number,
/**
 * The name of the hosted agent that builds it.
 */
builder: string | null, done: boolean, };

export type Approve = {
/**
 * The revision that the approver saw; by default the signal's own.
 */
revision?: Revision, note?: string,
/**
 * For a plan hook that is waiting; by default the mode that the harness was in before it planned.
 */
mode?: WorkMode,
/**
 * The name of the hosted agent that is to build it, in place of the agent that planned.
 */
builder?: string, };

export type Ask = { id: Label, intent: Intent, range?: Range, quote?: string,
/**
 * In place of `range`.
 */
code?: CodePlace, text: string,
/**
 * The id of a request in the thread that this continues.
 */
thread?: Label, };

/**
 * Something to settle before the plan can be approved.
 */
export type Blocker = { "kind": "suggestion", id: Label, damaged: boolean, } | { "kind": "request", id: Label, number: MessageNumber, } | { "kind": "run", id: Label, number: RunNumber, working: boolean, } | { "kind": "comment", id: Label, };

export type ChangedRows = {
/**
 * How many rows there are now.
 */
len: number,
/**
 * The place among them of each row that is sent.
 */
indices: Array<number>, };

export type ChangedWords = {
/**
 * The words that were added, in the later text.
 */
range: Range,
/**
 * The words that stood there before.
 */
removed: string, };

/**
 * `GET /api/plans/ID/changes?from=REF&to=REF`. Mere re-wrapping is left out.
 */
export type Changes = { from: string, to: string,
/**
 * The later text, without suggestion markup.
 */
text: string, changes: Array<ChangedWords>, };

/**
 * One tab or one seat process, across its reconnects.
 */
export type ClientId = string;

export type Code = "AGENT_DISCONNECTED" | "APPROVAL_BLOCKED" | "BAD_OP" | "BAD_RANGE" | "COMPLETION_GONE" | "CONFLICT" | "DUPLICATE_ID" | "FILE_EXISTS" | "FORBIDDEN" | "HANDLE_IN_USE" | "HANDLE_INVALID" | "HOOK_FAILED" | "IN_CODE_FENCE" | "INVALID_INPUT" | "IO_ERROR" | "LOCKED" | "MARKUP_IN_TEXT" | "MODEL_FAILED" | "AGENT_FAILED" | "NO_ANSWER" | "NO_CHANNEL" | "NOT_APPROVED" | "NOT_FOUND" | "NOT_PRIMARY" | "OUTCOME_UNKNOWN" | "OVERLAPS_SUGGESTION" | "PLAN_APPROVED" | "QUOTE_AMBIGUOUS" | "QUOTE_NOT_FOUND" | "RATE_LIMITED" | "REQUEST_GONE" | "RUN_STOPPED" | "SANDBOXED" | "SOURCE_MOVED" | "STALE_REVISION" | "STORE_FAILED" | "TASK_AMBIGUOUS" | "TOO_LARGE" | "UNAUTHORIZED" | "VALIDATION_ERROR";

/**
 * The payload of `code.answer`.
 */
export type CodeAnswer = { id: Label, result: CodeResult, };

/**
 * Lines of a file in the working tree. Their text is never stored.
 */
export type CodePlace = { path: string,
/**
 * The first and the last, counting from 1.
 */
lines: [number, number],
/**
 * A short hash of their text, by which a seat finds them after the file has changed.
 */
fingerprint?: number, };

/**
 * A `path` starts at the working tree's root. With `from`, it is a link as written in that file, or with an
 * empty one in the plan.
 */
export type CodeQuery = { "what": "references" } | { "what": "texts", texts: Array<string>, } | { "what": "file", path: string, from?: string,
/**
 * Only these: the first and the last, counting from 1.
 */
lines?: [number, number], } | { "what": "paths", typed: string, } | { "what": "image", path: string, from?: string,
/**
 * The `version` that the page has already.
 */
known?: string, } | { "what": "place", place: CodePlace, } | { "what": "open", path: string, } | { "what": "work", about: WorkQuery, };

export type CodeRequest = { id: Label, seat: ActorId, query: CodeQuery, };

export type CodeResult = { "what": "references", revision: Revision, references: Array<Reference>, } | { "what": "texts", references: Array<Array<Reference>>, } | { "what": "file", path: string, text: string, first_line: number, line_count: number, } | { "what": "folder", path: string, entries: Array<string>, more: number, } | { "what": "paths", paths: Array<string>, } | { "what": "image", path: string, version: string, media_type: string, base64: string, } | { "what": "same_image", path: string, } | { "what": "place", place: CodePlace, changed: boolean, } | { "what": "open", page: string, } | { "what": "work" } & Work | { "what": "diff", diff: string, } | { "what": "trees", trees: Array<WorkingTree>, } | { "what": "notice", text: string, };

/**
 * A seat that answers questions about code.
 */
export type CodeStatus = {
/**
 * The working tree, for links that open an editor.
 */
root: string,
/**
 * Rises when the code or the branch may have changed.
 */
changes: number,
/**
 * Rises when the work on an approved plan may have changed.
 */
work: number, };

export type CommentRecord = { id: Label, author: ActorId,
/**
 * None for a note on the whole plan. Empty once its text is gone.
 */
range: Range | null,
/**
 * The selected text when it was written.
 */
quote: string | null,
/**
 * The lines of code that it is on. Only an agent's comment can have a range too.
 */
code: CodePlace | null,
/**
 * Set for an agent's finding.
 */
verdict: Verdict | null, text: string,
/**
 * They follow the first `replies_from`, which the client has already.
 */
replies: Array<CommentReply>, replies_from: number, state: CommentState,
/**
 * It is neither resolved nor deleted.
 */
open: boolean,
/**
 * The request that last carried it to an agent.
 */
request: MessageNumber | null, at: Time, };

export type CommentReply = { author: ActorId, text: string,
/**
 * What an agent changed or suggested for the comment.
 */
changes: Array<ReplyChange>, at: Time, };

export type CommentState = "unsent" | "sent" | "resolved" | "deleted";

/**
 * The payload of `complete.suggestion`. While a model streams, each one replaces the last.
 */
export type Completion = { request: Label, position: number, text: string, alternatives: Array<string>,
/**
 * More is coming for this request.
 */
partial: boolean, };

export type CompletionRequest = { request: Label, position: number,
/**
 * By default the signal's own.
 */
revision?: Revision,
/**
 * Asks for alternatives that differ from these texts, which the person has already seen.
 */
seen?: Array<string>, };

/**
 * A selection, in the direction that it was made.
 */
export type Cursor = { anchor: number, head: number, };

/**
 * Names one suggestion by `id`, or several by `ids`, which are settled in one operation.
 */
export type Decision = { id?: Label, ids?: Array<Label>, reason?: string,
/**
 * With `suggestion.accept`: take an outdated proposal in place of the person's words.
 */
force?: boolean, };

/**
 * What an agent says about itself.
 */
export type Declared = { model: string | null, effort: string | null, client: string | null, session: string | null, session_url: string | null, };

export type DraftStage = "proposed" | "accepted" | "written";

export type DraftTask = { key: Label, title: string, risk: Risk, area: string, dependsOn: Array<Label>,
/**
 * The heading of the plan section that it came from.
 */
section?: string, };

/**
 * How many of each kind come before those that were sent. With all at 0, nothing does.
 */
export type Earlier = { messages: number, runs: number, orders: number, versions: number, rejections: number, };

/**
 * A signal as it is delivered.
 */
export type Envelope = { kind: string,
/**
 * `all` or `actor:ID`.
 */
to: string, from: ActorId, revision: Revision, payload: unknown, };

export type FileChange = "added" | "modified" | "deleted" | "renamed";

/**
 * The channel never opens the path.
 */
export type FileLink = { path: string,
/**
 * The path within its working tree.
 */
name: string,
/**
 * The branch that the plan belongs to.
 */
branch: string | null,
/**
 * The shell command that syncs it again.
 */
command: string, };

export type FileRecord = {
/**
 * Only this person's seats sync it. On one person's channel, anyone's do.
 */
owner: ActorId,
/**
 * `file.recreate` was sent, and no seat has written the file yet.
 */
recreate: boolean,
/**
 * The start of the digest of the text that the file is known to hold.
 */
digest: string, path: string,
/**
 * The path within its working tree.
 */
name: string,
/**
 * The branch that the plan belongs to.
 */
branch: string | null,
/**
 * The shell command that syncs it again.
 */
command: string, };

export type FileState = "synced" | "amended" | "paused" | "missing" | "empty" | "unreadable" | "unwritable";

/**
 * How a seat's last attempt to sync ended.
 */
export type FileStatus = { state: FileState,
/**
 * The last revision that the file is known to have had.
 */
revision: Revision | null,
/**
 * The branch that is checked out.
 */
branch: string | null,
/**
 * Unless it is `synced`: why not, and the way on, in whole sentences.
 */
problem: string | null, };

export type GhostStatus = {
/**
 * The model's alias, such as `@fast`.
 */
model: string,
/**
 * Why it is not answering just now.
 */
trouble: string | null, };

export type HostChoice = { "do": "answer_with", agent: string | null, } | { "do": "add", agent: string, } | { "do": "take_over", request: MessageNumber, } | { "do": "permit", id: string, allow: boolean, };

export type Hostable = { name: string, title: string,
/**
 * What the seat would run, as a shell would take it.
 */
command: string,
/**
 * The first run downloads a package.
 */
downloads: boolean,
/**
 * Why it cannot run here.
 */
problem: string | null, };

/**
 * The agents that a seat can run.
 */
export type Hosting = { agents: Array<Hostable>,
/**
 * The name of the one that answers when nobody else does.
 */
answers_with: string | null,
/**
 * A request has found nobody, and the person has yet to say who answers then.
 */
asks: boolean,
/**
 * The requests that it will take if nobody else answers them in time.
 */
later: Array<MessageNumber>,
/**
 * Why the user's configuration could not be read, or a choice not be kept.
 */
problem: string | null, };

/**
 * From a client to the channel.
 */
export type Inbound = { "type": "join" } & Join | { "type": "op", seq: number, revision: Revision, op: Op, } | { "type": "signal", seq: number, kind: string,
/**
 * The revision that its positions refer to; by default the current one.
 */
revision?: Revision, payload: unknown,
/**
 * `all` or `actor:ID`.
 */
to?: string, } | { "type": "presence", revision: Revision, cursor: Cursor | null, } | { "type": "earlier", before: Earlier, } | { "type": "ping" };

export type Intent = "edit" | "chat";

export type Join = { token: string, client: ClientId, name?: string,
/**
 * Resume from here.
 */
revision?: Revision,
/**
 * The stamp that came with `revision`. If it is not this history's, the join starts afresh.
 */
stamp?: Stamp,
/**
 * Send the text at `revision` although resuming: for a page that reloaded with unsent edits.
 */
content?: boolean, };

/**
 * An id that a client chose. It comes back in the form it was sent in, but `7` and `"7"` name
 * the same thing, since agents paste ids into quoted templates.
 */
export type Label = string | number;

export type ListedPlan = { artifact: string,
/**
 * The page's path, with the person's token.
 */
page: string, access: Access,
/**
 * The owner's name, on a team server.
 */
owner: string | null, title: string, path: string | null, repository: string | null, branch: string | null,
/**
 * The file that it is synced with.
 */
file: FileLink | null,
/**
 * No seat is connected, and the file lacks some of the plan.
 */
file_is_behind: boolean, state: PlanState,
/**
 * It is approved, and marked done.
 */
done: boolean,
/**
 * None if it has no tasks.
 */
tasks: TaskCount | null,
/**
 * The number of the latest version.
 */
version: number,
/**
 * Suggestions, finished runs, comments, questions and new agents that wait for a person.
 */
for_person: number,
/**
 * Requests that wait for an agent.
 */
for_agent: number, updated_at: Time, };

/**
 * It covers the whole lines that its range touches.
 */
export type LockRecord = {
/**
 * Its name in keep markers and refusals, such as `L1`.
 */
id: Label, range: Range, by: ActorId, at: Time, };

export type Member = { name: string, access: Access,
/**
 * They came by the link, and go with it.
 */
by_link: boolean, };

/**
 * Counts the messages of all of a plan's threads from 1. Unlike a label, it is never reused.
 */
export type MessageNumber = number;

/**
 * A hosted agent's failed attempt at a request.
 */
export type Miss = { by: ActorId, cause: string, at: Time, };

/**
 * Text that is deleted and inserted again elsewhere.
 */
export type Move = {
/**
 * In the text before.
 */
from: Range,
/**
 * In the text after.
 */
to: Range, };

export type NewAmendment = { range: Range, text: string, reason?: string, };

export type NewCheck = { id: Label,
/**
 * The name of the hosted agent that is to check, in a new conversation. By default the plan's own agent does.
 */
agent?: string, };

export type NewComment = { id: Label,
/**
 * Left out, it is a note on the whole plan.
 */
range?: Range,
/**
 * In place of `range`.
 */
code?: CodePlace, text: string, };

/**
 * The payload of `order.send`.
 */
export type NewOrder = { id: Label, text: string, section?: string,
/**
 * Its parts are questions, which change nothing and may be asked of an approved plan.
 */
question?: boolean,
/**
 * Words that name nobody are new work for the primary, and not the answer to its question.
 */
not_answer?: boolean, };

/**
 * A line of progress.
 */
export type Note = { text: string, at: Time, };

/**
 * Retain (positive), insert (string) and delete (negative), spanning the whole text.
 */
export type Op = Array<number | string>;

/**
 * Counts a plan's orders from 1.
 */
export type OrderNumber = number;

export type OrderRecord = { number: OrderNumber, id: Label, from: ActorId,
/**
 * As the person wrote it.
 */
text: string, section: string | null, question: boolean,
/**
 * It asks something of agents, unlike a pause, a resumption or a cancellation.
 */
is_work: boolean,
/**
 * The alias of the model that is splitting it now.
 */
planner: string | null, parts: Array<Part>,
/**
 * What was sent to whom, or why nothing was, a sentence at a time.
 */
account: Array<string>, at: Time, };

/**
 * From the channel to a client.
 */
export type Outbound = { "type": "welcome", actor: ActorId, revision: Revision, stamp: Stamp, resumed: boolean, content?: string, last_seq: number, } | { "type": "op", revision: Revision, stamp: Stamp, from: ActorId, op: Op,
/**
 * What it deletes and inserts again unchanged, so that a caret can go along.
 */
moves?: Array<Move>, records?: Records, } | { "type": "records", revision: Revision,
/**
 * These replace all that the client holds.
 */
all: boolean, records: Records, } | { "type": "access", access: Access, } | { "type": "signal" } & Envelope | { "type": "ack", seq: number, revision: Revision,
/**
 * Only for an operation.
 */
stamp?: Stamp, } | { "type": "error", seq?: number, code: Code, message: string, hint: string, } | { "type": "presence", session: number, actor: ActorId, revision: Revision, cursor: Cursor | null, gone: boolean, } | { "type": "waiting", count: number, } | { "type": "seats", seats: Array<Seat>, } | { "type": "pong" };

export type Outcome = "changed" | "answered" | "needs-input" | "declined" | "warning";

/**
 * One agent's share of an order.
 */
export type Part = {
/**
 * None if the plan had no primary.
 */
agent: ActorId | null,
/**
 * The order named this agent. Otherwise the part follows the primary's place.
 */
named: boolean,
/**
 * What the agent receives.
 */
text: string,
/**
 * What its share of a review looks for.
 */
angle: string | null, state: PartState, };

export type PartState = { "kind": "held", until: Time, } | { "kind": "sent", request: MessageNumber, } | { "kind": "dropped" };

/**
 * Something that a hosted agent may do only if the person says so.
 */
export type Permission = {
/**
 * Never used twice, so a late answer cannot allow something else.
 */
id: string, title: string,
/**
 * The command, the files or the change.
 */
detail: string,
/**
 * The agent offers only a yes that also holds for later calls.
 */
lasts: boolean, };

/**
 * What a person may send.
 */
export type PersonSignal = { "kind": "ask.request", "payload": Ask } | { "kind": "agent.request", "payload": Task } | { "kind": "request.cancel", "payload": { id: Label, } } | { "kind": "request.stop", "payload": { id: Label, } } | { "kind": "request.retry", "payload": { id: Label, } } | { "kind": "host.choose", "payload": { seat: ActorId, choice: HostChoice, } } | { "kind": "roster.set", "payload": RoleChoice } | { "kind": "order.send", "payload": NewOrder } | { "kind": "order.cancel", "payload": { id: Label, } } | { "kind": "order.release", "payload": { id: Label, } } | { "kind": "suggestion.accept", "payload": Decision } | { "kind": "suggestion.reject", "payload": Decision } | { "kind": "suggestion.reopen", "payload": Decision } | { "kind": "run.stop", "payload": RunChoice } | { "kind": "run.reviewed", "payload": RunChoice } | { "kind": "run.undo", "payload": RunChoice } | { "kind": "run.redo", "payload": RunChoice } | { "kind": "plan.approved", "payload": Approve } | { "kind": "plan.reopened", "payload": Record<symbol, never> } | { "kind": "amendment.propose", "payload": NewAmendment } | { "kind": "plan.check", "payload": NewCheck } | { "kind": "plan.done", "payload": Record<symbol, never> } | { "kind": "plan.resumed", "payload": Record<symbol, never> } | { "kind": "plan.tasks.request", "payload": { request: Label, } } | { "kind": "tasks.edit", "payload": TaskEdit } | { "kind": "tasks.accept", "payload": { draft: string, } } | { "kind": "tasks.answer", "payload": { place: string, question: string, text: string, } } | { "kind": "tasks.dismiss", "payload": { number: number, } } | { "kind": "tasks.mark", "payload": { task: number, status: TaskStatus, } } | { "kind": "tasks.unflag", "payload": Record<symbol, never> } | { "kind": "comment.add", "payload": NewComment } | { "kind": "comment.edit", "payload": { id: Label, text: string, } } | { "kind": "comment.delete", "payload": { id: Label, } } | { "kind": "comment.reply", "payload": { id: Label, text: string, } } | { "kind": "comment.resolve", "payload": { id: Label, } } | { "kind": "comment.reopen", "payload": { id: Label, } } | { "kind": "review.submit", "payload": Submit } | { "kind": "lock.add", "payload": { id: Label, range: Range, } } | { "kind": "lock.remove", "payload": { id: Label, } } | { "kind": "version.restore", "payload": { version: string, } } | { "kind": "file.follow", "payload": { branch: string | null, } } | { "kind": "file.recreate", "payload": Record<symbol, never> } | { "kind": "code.request", "payload": CodeRequest } | { "kind": "reference.confirm", "payload": { text: string, right: boolean, } } | { "kind": "complete.request", "payload": CompletionRequest } | { "kind": "complete.cancel", "payload": { request: Label, } };

/**
 * `GET /api/plans`, newest first. With `?after=CHANGE` it waits up to 25 seconds for a change.
 */
export type PlanList = { change: number, plans: Array<ListedPlan>, };

export type PlanRecord = { state: PlanState, approval: Approval | null,
/**
 * The latest task draft.
 */
tasks: TaskDraft | null,
/**
 * The title that a capture gave it, to show in place of its first heading.
 */
title: string | null,
/**
 * The name of the starting draft's file, for downloads.
 */
file_name: string | null,
/**
 * The page of the newer plan that was started from the same file, as a path with its token.
 */
successor: string | null,
/**
 * Likewise, the plan that was synced with the file before this one.
 */
predecessor: string | null, file: FileRecord | null,
/**
 * The references that a person has called right.
 */
confirmed: Array<string>, };

export type PlanState = "draft" | "approved";

/**
 * `[from, to]` in code points, end excluded.
 */
export type Range = [number, number];

/**
 * After a join, what is open and the recent past; afterwards, the records that changed.
 * Ranges refer to the text at the revision of the message that carries them.
 */
export type Records = { plan?: PlanRecord, actors?: Array<Actor>, agents?: Array<AgentRecord>, orders?: Array<OrderRecord>,
/**
 * After a join, only the open ones.
 */
suggestions?: Array<SuggestionRecord>, rejections?: Array<RejectionRecord>, requests?: Array<RequestRecord>, runs?: Array<RunRecord>, board?: TaskBoard, comments?: Array<CommentRecord>, versions?: Array<VersionRecord>,
/**
 * A lock whose range has become empty holds nothing.
 */
locks?: Array<LockRecord>,
/**
 * The ids of the locks that were removed.
 */
unlocked?: Array<Label>,
/**
 * A blocker is known by its `kind` and its `number`, or its `id` if it has none.
 */
blockers?: Array<Blocker>,
/**
 * What does not block approval, or no longer does.
 */
unblocked?: Array<Blocker>,
/**
 * Who wrote the text, from its start to its end. Sent after a join, and with an operation
 * whose inserts are not its sender's own words, such as an undo.
 */
authorship?: Array<Stretch>,
/**
 * After a join and after each `earlier`: what to send back for more of the past.
 */
earlier?: Earlier, };

/**
 * A claim that a text makes about the code.
 */
export type Reference = { text: string, range: Range, kind: ReferenceKind, status: ReferenceStatus, is_wrong: boolean,
/**
 * Of one that is missing, where it would be.
 */
path: string | null, lines: [number, number] | null, candidates: Array<string>, cause: string | null,
/**
 * What to put in place of `range`.
 */
fix: string | null, };

export type ReferenceKind = "file" | "folder" | "pattern" | "name";

export type ReferenceStatus = "found" | "ambiguous" | "new" | "missing" | "stale" | "unknown";

/**
 * What a rejected suggestion would have changed, and why it was rejected.
 */
export type RejectionRecord = { id: string,
/**
 * Who had suggested it.
 */
actor: ActorId | null, old: string, new: string, reason: string | null,
/**
 * It was closed because its text had been rewritten, and `force` still accepts it.
 */
outdated: boolean, request: MessageNumber | null, run: RunNumber | null, at: Time, };

export type Reply = { by: ActorId, text: string, outcome: Outcome,
/**
 * Answers to pick from, with `needs-input`.
 */
choices: Array<string>, at: Time, };

/**
 * One place that an agent changed for a comment. Long texts are cut.
 */
export type ReplyChange = {
/**
 * None if the change was made at once.
 */
suggestion: string | null, old: string, new: string, };

/**
 * The agent's account of an approved plan.
 */
export type Report = { risk: Risk, summary: string, };

export type RequestKind = "edit" | "chat" | "task" | "breakdown" | "review" | "build" | "check" | "relayed" | "raised";

/**
 * One turn of a thread: something asked of an agent, and its answer.
 */
export type RequestRecord = { number: MessageNumber, id: Label,
/**
 * The first request of its thread; its own number if it opened one.
 */
thread: MessageNumber, kind: RequestKind, from: ActorId, text: string, range: Range | null,
/**
 * The selected text when it was asked.
 */
quote: string | null,
/**
 * The lines of code that it is about, in place of a range.
 */
code: CodePlace | null, section: string | null, state: RequestState,
/**
 * An agent has still to answer it.
 */
open: boolean,
/**
 * The agent that works on it, or did.
 */
agent: ActorId | null, notes: Array<Note>, reply: Reply | null,
/**
 * All that the agent did for it was to make suggestions, which it has since withdrawn or replaced.
 */
superseded: boolean,
/**
 * Why the last attempt at it came to nothing.
 */
failure: Miss | null,
/**
 * The reply is a question or a warning that the person has not taken up.
 */
awaits_answer: boolean, at: Time, };

export type RequestState = "queued" | "working" | "answered" | "stopped" | "taken_back";

export type Reverted = {
/**
 * How many places it changed.
 */
changes: number,
/**
 * The text that it left because someone had rewritten it; empty where they had deleted it.
 */
kept: Array<string>, };

/**
 * How many operations a plan's text has taken.
 */
export type Revision = number;

export type Risk = "low" | "medium" | "high";

export type Role = "primary" | "helper" | "observer" | "disconnected";

export type RoleChoice = { actor: ActorId, role: Role,
/**
 * Whether a request that changes hands comes with its last holder's draft. By default it does.
 */
hand_on_draft?: boolean, };

export type RunChoice = { run: Label,
/**
 * Without it, the latest run with that label.
 */
number?: RunNumber,
/**
 * With `run.undo`: also undo the later runs that changed its text.
 */
with_later?: boolean, };

/**
 * Counts a plan's runs from 1. Unlike a label, it is never reused.
 */
export type RunNumber = number;

export type RunRecord = { number: RunNumber,
/**
 * Its label, which a later run may use again.
 */
run: Label, actor: ActorId, request: MessageNumber | null, state: RunState, steps: Array<Step>,
/**
 * What it wrote that still stands; an empty range is a place where it only deleted.
 * Left empty once the run is reviewed.
 */
ranges: Array<Range>, words_added: number, words_removed: number,
/**
 * The headings of the sections that it removed.
 */
removed_sections: Array<string>, awaits_review: boolean, reviewed: boolean, undone: boolean,
/**
 * It was made by saving the plan's file.
 */
in_file: boolean,
/**
 * What its last undo or redo did.
 */
reverted: Reverted | null, at: Time, };

export type RunState = "working" | "done" | "stopped";

/**
 * A seat that is connected now. One that only syncs the file has no agent's record.
 */
export type Seat = { actor: ActorId,
/**
 * When the agent last ran a verb.
 */
active_at: Time,
/**
 * The agent is waiting in `signals`.
 */
listening: boolean,
/**
 * The seat will wake its agent when something waits.
 */
wakes: boolean,
/**
 * A harness's plan hook waits for the person's decision.
 */
plan_hook: boolean,
/**
 * None when the seat has no model, and ghost text is off.
 */
ghost: GhostStatus | null,
/**
 * None when the seat does not sync a file.
 */
file: FileStatus | null,
/**
 * None for a hosted agent's own seat, and for a person whom the seat does not serve.
 */
hosting: Hosting | null,
/**
 * None if it has no repository, and for a person whom it does not serve.
 */
code: CodeStatus | null,
/**
 * None unless it is a hosted agent's seat, and that is at work.
 */
turn: TurnStatus | null, };

/**
 * Whom an agent works for. Its requests run with its owner's shell, so a share does not extend to it.
 */
export type Service = { owner: ActorId, owner_name: string,
/**
 * Who else may ask it, by `start --allow`.
 */
allowed: Array<ActorId>, };

/**
 * `POST /api/plans/ID/sharing`. No `access` takes the share away.
 */
export type Share = { "with": "user", name: string, access: Access | null, } | { "with": "link", access: Access | null, };

/**
 * `GET /api/plans/ID/sharing`
 */
export type Sharing = { members: Array<Member>,
/**
 * What the plan's link gives, if it has one.
 */
link: Access | null,
/**
 * Those who were removed while the link was on. It does not let them in.
 */
removed: Array<string>,
/**
 * The link's path, only in the answer that made it: the server keeps just a digest.
 */
new_link: string | null, };

/**
 * `POST /api/sign-in`, which uses up a sign-in link.
 */
export type SignedIn = { token: string, actor: ActorId, name: string, };

/**
 * Tells a revision of one history from the same number in another, such as a restored backup's.
 */
export type Stamp = number;

export type Step = { text: string, done: boolean, };

/**
 * So many code points by one actor, or from the starting draft.
 */
export type Stretch = [number, ActorId | null];

export type Submit = {
/**
 * Becomes a note on the whole plan.
 */
note?: string,
/**
 * Send only these comments; by default all that are unsent.
 */
ids?: Array<Label>, };

export type SuggestionKind = "insert" | "delete" | "replace";

export type SuggestionRecord = { id: string,
/**
 * The label in its trailer.
 */
author: string,
/**
 * None for a mark that came with the starting draft.
 */
actor: ActorId | null, kind: SuggestionKind, state: SuggestionState,
/**
 * It is open, and the person has rewritten its old text or what is beside it: accepting it needs `force`.
 */
outdated: boolean,
/**
 * It is a part of a move. A decision on one part is a decision on all.
 */
linked: boolean,
/**
 * It is still to be accepted or rejected.
 */
open: boolean,
/**
 * Mark and trailer. Whatever of it lies outside the two halves is markup. Empty once it is settled.
 */
range: Range,
/**
 * The text that accepting removes. Text typed at either edge joins it.
 */
old_range: Range | null,
/**
 * The text that rejecting removes. Text typed at either edge joins it.
 */
new_range: Range | null,
/**
 * Why an amendment was proposed.
 */
reason: string | null,
/**
 * It is an amendment that only came with a save of the file.
 */
from_file: boolean, request: MessageNumber | null, run: RunNumber | null, at: Time, };

export type SuggestionState = "pending" | "damaged" | "accepted" | "rejected" | "withdrawn" | "outdated";

export type Task = { id: Label, text: string, section?: string,
/**
 * The id of a request in the thread that this continues. It takes over that one's selection.
 */
thread?: Label,
/**
 * Go ahead despite the thread's last warning.
 */
confirm?: boolean, };

export type TaskAnswer = { number: number,
/**
 * The question's `place` and `label` when it was answered.
 */
place: string, question: string, text: string,
/**
 * Why it will not be written.
 */
refused: string | null, };

/**
 * A plan's tasks, and what has become of its task draft.
 */
export type TaskBoard = {
/**
 * Names the latest draft, so that a decision cannot land on a newer one.
 */
draft: string | null, stage: DraftStage | null,
/**
 * The draft's tasks that will not be written.
 */
dropped: Array<Label>,
/**
 * The draft's tasks whose section has changed since.
 */
flagged: Array<Label>,
/**
 * What accepting the draft would write, while that is still to come.
 */
preview: Array<TaskPreview>,
/**
 * The ids of the rows that it would mark as dropped.
 */
left_behind: Array<number>,
/**
 * The plan's own checklist, or else the task list's file as a seat last saw it.
 */
progress: TaskProgress | null,
/**
 * Set if `progress` has only the rows that have changed.
 */
changed: ChangedRows | null,
/**
 * Answers that are not in the file yet.
 */
answers: Array<TaskAnswer>,
/**
 * Why the seat cannot read or write the file just now.
 */
trouble: string | null, };

export type TaskCount = { done: number, total: number, };

export type TaskDraft = { by: ActorId, revision: Revision, tasks: Array<DraftTask>, };

/**
 * A person's change to one task of the draft. What is left out stays.
 */
export type TaskEdit = { draft: string, key: Label, title?: string, risk?: Risk, area?: string, dependsOn?: Array<Label>,
/**
 * What waited for a dropped task waits for what that one waited for.
 */
dropped?: boolean, };

/**
 * A task of the draft that is not dropped.
 */
export type TaskPreview = { key: Label,
/**
 * What it waits for, once the dropped tasks are left out.
 */
after: Array<Label>,
/**
 * The id of the row whose place it takes, and whose mark it keeps.
 */
replaces: number | null, };

/**
 * A plan's own checklist, or its part of a task list.
 */
export type TaskProgress = { file: string,
/**
 * Where `file` starts from, for a task list.
 */
folder: string | null,
/**
 * It is the plan's own checklist.
 */
in_plan: boolean,
/**
 * Neither count includes questions or dropped tasks.
 */
done: number, total: number, rows: Array<TaskRow>,
/**
 * How many further rows there was no room for.
 */
left_out: number, };

export type TaskRow = {
/**
 * From 1. It stays while the task is ticked, moved or reworded, and is never used again. The channel sets this.
 */
id: number,
/**
 * `file:line`
 */
place: string,
/**
 * From 1. In a plan's own checklist, lines are counted in the text without suggestions.
 */
line: number,
/**
 * The nearest heading above it.
 */
heading: string | null,
/**
 * How many tasks it is nested in.
 */
depth: number, label: string, status: TaskStatus, optional: boolean, key: string | null, after: Array<string>, waiting_on: Array<string>, people: Array<string>, risk: Risk | null, area: string | null, section: string | null, answer: string | null,
/**
 * Its section has changed since it was drafted. The channel sets this.
 */
flagged: boolean, };

export type TaskStatus = "todo" | "doing" | "done" | "dropped" | "later" | "question" | "answered";

/**
 * Milliseconds since the Unix epoch.
 */
export type Time = number;

/**
 * What a hosted agent is doing about a request just now.
 */
export type TurnStatus = { request: MessageNumber,
/**
 * Its program is not ready yet.
 */
is_starting: boolean,
/**
 * Its latest message, so far.
 */
words: string,
/**
 * Its latest steps. Only people whom the seat serves are sent these, or the permissions.
 */
steps: Array<Step>, permissions: Array<Permission>, };

export type Untouched = { path: string, sections: Array<number>, };

/**
 * An agent's opinion of the code, held against a sentence of the plan.
 */
export type Verdict = "kept" | "broken" | "not-done";

export type VersionCause = "start" | "capture" | "run" | "submit" | "approval" | "restore" | "replaced";

export type VersionRecord = { number: number,
/**
 * The SHA-256 of its text, in which pending suggestions count as rejected.
 */
hash: string, revision: Revision, cause: VersionCause, by: ActorId | null, at: Time, };

export type Work = { tree: string,
/**
 * It is the working tree of the plan's seat.
 */
is_own_tree: boolean, base: WorkBase, was_approved_before: boolean,
/**
 * What stands before the first heading, and then the title of each heading. A section is named by its index.
 */
sections: Array<string>,
/**
 * In the order of their paths, without the plan's file and its task list.
 */
files: Array<WorkFile>,
/**
 * The files that the plan names, and that have not changed.
 */
untouched: Array<Untouched>,
/**
 * The last is the work since the last tick.
 */
steps: Array<WorkStep>, notices: Array<WorkNotice>, };

export type WorkBase = "approval" | "first_approval" | { "commit": string };

export type WorkFile = { path: string, change: FileChange,
/**
 * Its earlier path, if it was renamed.
 */
from: string | null, added: number, removed: number,
/**
 * With none, it is not in the plan.
 */
sections: Array<number>,
/**
 * The plan names it only among its non-goals.
 */
is_non_goal: boolean,
/**
 * A lock file, or one that a tool wrote.
 */
is_generated: boolean,
/**
 * Why it has no lines to show.
 */
note: string | null,
/**
 * Differs whenever its diff does.
 */
stamp: string, };

/**
 * The permission mode in which a harness goes on after its plan hook.
 */
export type WorkMode = "ask" | "accept_edits";

export type WorkNotice = { text: string,
/**
 * The base that would mend it.
 */
base: WorkBase | null, };

export type WorkQuery = { "ask": "changes" } | { "ask": "diff", path: string, step: number | null, } | { "ask": "trees" } | { "ask": "compare", tree: string, base: WorkBase, };

/**
 * What changed between two ticks.
 */
export type WorkStep = { number: number,
/**
 * The ids of the tasks whose tick ended it.
 */
tasks: Array<number>, files: Array<WorkFile>, };

export type WorkingTree = { root: string, branch: string | null, };
