// Generated from extension/types.go by `make docs`. Do not edit.

export type Access = "off" | "read" | "operate" | "shell" | "full";

export interface Assistant {
  client: string;
  title: string;
  path: string;
  project: boolean;
  found: boolean;
  connected: boolean;
  command?: string;
  args?: string[];
  problem?: string;
  fix?: string;
}

export interface AuditEntry {
  key: string;
  time: string;
  id?: string;
  client: string;
  host: string;
  tool: string;
  outcome: Outcome;
  error?: string;
  durationMs: number;
  arguments: string;
}

export interface AuditPage {
  entries: AuditEntry[];
  next?: string;
}

export interface Changed {
  topic: Topic;
}

export interface Chunk {
  text?: string;
  ended?: boolean;
  error?: Failure;
}

export interface Connected {
  path: string;
  changed: boolean;
  notes: string[];
}

export interface Connections {
  plugin: Plugin;
  assistants: Assistant[];
  running: RunningAssistant[];
}

export interface ContinueRequest {
  input?: string;
  interrupt?: boolean;
  timeoutMs?: number;
}

export interface Failure {
  code: FailureCode;
  message: string;
}

export type FailureCode = "invalid" | "unauthorized" | "refused" | "not_found" | "exists" | "config" | "failed" | "internal";

export interface Grant {
  token: string;
}

export interface Handoff {
  code: string;
}

export interface Host {
  name: string;
  endpoint: string;
  local: boolean;
  ssh: boolean;
  isContext: boolean;
  default: boolean;
  access: Access;
  protect: string[];
  inheritedProtect: string[];
  shellIn: string[];
  allowBinds: string[];
  confirm: boolean;
  inheritedConfirm: boolean;
  identityFile: string;
  dockerCommand: string;
  timeoutSeconds: number;
  lapsed?: string;
  heldBy?: string;
  status: HostStatus;
}

export interface HostChange {
  access?: Access;
  protect?: string[];
  protectRm?: string[];
  shellIn?: string[];
  shellInRm?: string[];
  allowBind?: string[];
  allowBindRm?: string[];
  confirm?: boolean;
  default?: boolean;
  identityFile?: string;
  dockerCommand?: string;
  timeoutSeconds?: number;
}

export interface HostList {
  hosts: Host[];
  levels: Level[];
  configFile: string;
  warnings: string[];
}

export type HostState = "off" | "checking" | "up" | "down";

export interface HostStatus {
  state: HostState;
  version?: string;
  containers: number;
  running: number;
  problem?: string;
  fix?: string;
}

export interface Launch {
  url: string;
  token: string;
}

export interface Level {
  access: Access;
  adds: string;
}

export interface NewServer {
  name: string;
  description?: string;
  disabled?: boolean;
  tools?: string[];
  host?: string;
  image?: string;
  entrypoint?: string;
  command?: string[];
  transport?: string;
  port?: number;
  path?: string;
  keepRunning?: boolean;
  url?: string;
  env?: string[];
  envRm?: string[];
  headers?: string[];
  headersRm?: string[];
  mounts?: string[];
  network?: string;
  user?: string;
  memory?: string;
  cpus?: number;
  pids?: number;
  allTools?: boolean;
}

export interface Notice {
  message: string;
}

export type Outcome = "ok" | "error" | "refused" | "asked" | "started";

export interface Plugin {
  path: string;
  installed: boolean;
  current: boolean;
  version: string;
}

export interface Pool {
  pool: string;
  php: string;
  workers: number;
  busy?: number;
  queued?: number;
  maxChildren?: number;
  workerMB?: number;
}

export interface PoolList {
  verdict: string;
  pools: Pool[];
}

export interface Project {
  id: string;
  container: string;
  image: string;
  status: string;
  project?: string;
  kind: string;
  evidence: string;
}

export interface ProjectList {
  projects: Project[];
}

export interface RunRequest {
  command: string;
  tty?: boolean;
  timeoutMs?: number;
}

export interface RunResult {
  exitCode?: number;
  running: boolean;
  output: string;
  note?: string;
}

export interface RunningAssistant {
  id: string;
  pid: number;
  client: string;
  startedAt: string;
  sessions: number;
  otherConfig?: string;
  problem?: string;
}

export interface Server {
  name: string;
  description: string;
  enabled: boolean;
  host?: string;
  image?: string;
  entrypoint?: string;
  command?: string[];
  env?: ServerValue[];
  transport: string;
  port?: number;
  path?: string;
  keepRunning: boolean;
  url?: string;
  headers?: ServerValue[];
  mounts?: string[];
  network?: string;
  user?: string;
  memory?: string;
  cpus?: number;
  pids?: number;
  state?: string;
  status?: string;
  containers?: string[];
  problem?: string;
  tools: string[];
  allTools: boolean;
}

export interface ServerChange {
  description?: string;
  disabled?: boolean;
  tools?: string[];
  host?: string;
  image?: string;
  entrypoint?: string;
  command?: string[];
  transport?: string;
  port?: number;
  path?: string;
  keepRunning?: boolean;
  url?: string;
  env?: string[];
  envRm?: string[];
  headers?: string[];
  headersRm?: string[];
  mounts?: string[];
  network?: string;
  user?: string;
  memory?: string;
  cpus?: number;
  pids?: number;
  allTools?: boolean;
}

export interface ServerList {
  servers: Server[];
}

export interface ServerReport {
  known: boolean;
  server: string;
  version: string;
  bytes: number;
  prompts: number;
  resources: number;
  missing?: string[];
  tools: ToolReport[];
}

export interface ServerValue {
  name: string;
  stored: boolean;
  value?: string;
}

export interface Session {
  sessionId: string;
  host: string;
  container: string;
  containerId: string;
  client: string;
  shell: string;
  user: string;
  workingDir: string;
  createdAt: string;
  lastUsedAt: string;
  running?: string;
  own: boolean;
}

export interface SessionList {
  sessions: Session[];
  warnings: string[];
}

export interface SessionRequest {
  host: string;
  container: string;
  shell?: string;
  user?: string;
  workingDir?: string;
}

export interface TestStep {
  progress?: string;
  report?: ServerReport;
  error?: Failure;
}

export interface ToolReport {
  name: string;
  exported: string;
  description: string;
  bytes: number;
  readOnly: boolean;
  withheld?: string;
}

export type Topic = "hosts" | "sessions" | "servers" | "audit" | "connect";
