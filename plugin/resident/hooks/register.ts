// Stands in for the command hooks that Time Machine has on every tool call, and
// posts their events to `tm-mcp relay` instead. It is a plugin of its own because
// only a mod that loaded earlier can take hooks away. Wherever it does not
// load, they stay.
import type { EngineInterface, PluginHookEntry, Register } from 'claude-code'

const PLUGIN = 'time-machine'

const EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch']

/** Tools that need no snapshot, so that only their end is told. */
const READS = /^(Read|Grep|Glob)$/

/** How long the relay has to show that it is alive, while an event waits. */
const SILENCE_MS = 1000

/** The longest that the host lets a program run. The recorder keeps its own limit. */
const TIMEOUT_MS = 600_000

type Event = { hook_event_name: string; [field: string]: unknown }

/** What a hook prints. */
type Answer = { systemMessage?: string; hookSpecificOutput?: { additionalContext?: string } }

/** A running relay. `gone` rejects when it has ended or was given up. */
type Relay = { socketPath?: string; waiting: number; gone: Promise<never>; end: () => void }

/** The plugin whose hooks were taken, if any were. */
let taken: { launch: string; root: string; id: string } | undefined
let relay: Relay | undefined
let renew = () => {}
let watch = () => {}

function isOurs(hook: PluginHookEntry): boolean {
  return hook.type === 'command' && EVENTS.includes(hook.event) && hook.args?.join(' ') === 'tm-record'
}

/** Whether the hooks that were taken would still run. The host tells no mod when they are switched off. */
let hooks: 'unseen' | 'on' | 'off' = 'unseen'

/** Only a change counts, because a session that runs the hooks may have no commands at all. */
async function followSwitches($: EngineInterface) {
  const [commands, settings] = await Promise.all([$.command.list(), $.settings.read()])
  if (commands.some(command => command.name === `${PLUGIN}:tm`) && !settings.disableAllHooks) hooks = 'on'
  else if (hooks === 'on') hooks = 'off'
}

/** What the host would have given the hooks that were taken. */
async function surroundings($: EngineInterface): Promise<{ env: Record<string, string>; cwd?: string }> {
  const env = await $.process.hookEnv()
  env.CLAUDE_PLUGIN_ROOT = taken?.root ?? ''
  env.CLAUDE_PLUGIN_DATA = (env.CLAUDE_PLUGIN_DATA ?? '').replace(/-resident(?=[^/]*$)/, '')
  // The host takes no options from a project's settings.
  for (const source of ['user', 'flag', 'policy'] as const) {
    const configs = (await $.settings.read({ source })).pluginConfigs as Record<string, { options?: object }> | undefined
    for (const [key, value] of Object.entries(configs?.[taken?.id ?? '']?.options ?? configs?.[PLUGIN]?.options ?? {})) {
      env[`CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}`] = String(value)
    }
  }
  return { env, cwd: env.CLAUDE_PROJECT_DIR }
}

/** Starts a relay, which is `relay` until it ends. */
async function startRelay($: EngineInterface, launch: string) {
  const output = $.process.spawn({ argv: [launch, 'tm-mcp', 'relay'], ...(await surroundings($)) })
  let end = () => {}
  const gone = new Promise<never>((_, reject) => (end = reject))
  const started: Relay = (relay = { waiting: 0, gone, end })
  gone.catch(() => {
    started.socketPath = undefined
    return output.return({ code: null, signal: null })
  }).catch(() => {})
  void (async () => {
    for await (const { stream, text } of output) {
      if (stream === 'stdout') started.socketPath ??= /^listening on (.+)\n/.exec(text)?.[1]
    }
  })().then(end, end)
}

/** Gives up a relay that was stopped. One that only waits for a snapshot still answers. */
async function checkRelay($: EngineInterface) {
  await $.clock.sleep(SILENCE_MS)
  while (relay?.socketPath && relay.waiting > 0) {
    const checked = relay
    let isAlive = false
    $.http.fetch('http://relay/', { socketPath: checked.socketPath }).then(() => (isAlive = true), () => {})
    await $.clock.sleep(SILENCE_MS)
    if (!isAlive) checked.end()
  }
}

/** Returns what the recorder printed. Whatever the relay does not answer goes to a process. */
async function deliver($: EngineInterface, event: Event, signal?: AbortSignal): Promise<string> {
  const body = JSON.stringify(event)
  const asked = relay
  // By this id a second attempt finds what the first had recorded.
  const id = crypto.randomUUID()
  if (asked?.socketPath) {
    asked.waiting++
    watch()
    const posted = $.http.fetch(`http://relay/${id}/${Date.now()}`, { method: 'POST', body, socketPath: asked.socketPath })
    const response = await Promise.race([posted, asked.gone]).catch(() => undefined)
    asked.waiting--
    if (response?.ok) return response.text
  }
  if (!taken || signal?.aborted) return ''
  const { env, cwd } = await surroundings($)
  return (await $.process.run([taken.launch, 'tm-record'], { env: { ...env, TM_EVENT_ID: id }, cwd, stdin: body, timeoutMs: TIMEOUT_MS })).stdout
}

/** Records an event and returns the notes for the model. It never fails: a later event makes up for this one. */
async function record($: EngineInterface, event: Event, signal?: AbortSignal): Promise<string[]> {
  if (hooks === 'off') return []
  try {
    const answer: Answer = JSON.parse((await deliver($, event, signal)) || '{}')
    if (answer.systemMessage) $.ui.log(answer.systemMessage)
    const note = answer.hookSpecificOutput?.additionalContext
    return note ? [note] : []
  } catch {
    return []
  }
}

function withNotes<Result extends { additionalContext?: string[] }>(result: Result, notes: string[]): Result {
  return notes.length === 0 ? result : { ...result, additionalContext: [...(result.additionalContext ?? []), ...notes] }
}

/** The calls of this turn whose end has been told, until their batch ends. */
const told = new Set<string>()

/** The ends of batches that the model's next request did not wait for. The next event does. */
let batches: Promise<unknown> = Promise.resolve()

/** Tells of a call's end, beside the user's own hooks. */
async function endCall($: EngineInterface, e: Event & { tool_use_id: string }, signal: AbortSignal): Promise<string[]> {
  told.add(e.tool_use_id)
  await batches
  return record($, e, signal)
}

export const register: Register = on => {
  const agents = new Map<string, string>() // by call, which classic.PreToolUse does not say

  on('plugin.register', { name: PLUGIN }, async (_, e, next) => {
    const others = e.provides.hooks.filter(hook => !isOurs(hook))
    // Hooks that are not as this mod knows them are left alone.
    if (e.provides.hooks.length - others.length !== EVENTS.length) return next(e)
    const verdict = await next({ ...e, provides: { ...e.provides, hooks: others } })
    taken = verdict.allow ? { launch: `${e.root}/libexec/launch`, root: e.root, id: e.provenance } : undefined
    hooks = hooks === 'off' ? 'on' : hooks // it was enabled again
    return verdict
  })

  // The loops begin here because Esc kills whatever a turn's hook starts.
  on('session.start', ($, e, next) => {
    followSwitches($).catch(() => {})
    void (async () => {
      for (;;) {
        await new Promise<void>(resolve => (renew = resolve))
        if (!taken || relay?.waiting) continue
        relay?.end()
        await startRelay($, taken.launch).catch(() => {})
      }
    })()
    void (async () => {
      for (;;) {
        await new Promise<void>(resolve => (watch = resolve))
        await checkRelay($)
      }
    })().catch(() => {}) // the module was unloaded
    return next(e)
  })

  // Each prompt gets a new relay, with the programs, options and variables of that moment.
  on('classic.UserPromptSubmit', async ($, e, next) => {
    renew()
    await Promise.all([followSwitches($).catch(() => {}), batches])
    told.clear()
    return next(e)
  })

  on('tool.call', { agentId: /./ }, (_, e, next) => {
    agents.set(e.tool_use_id, e.agentId ?? '')
    return next(e).finally(() => agents.delete(e.tool_use_id))
  })

  on('classic.PreToolUse', { tool: /^(?!(Read|Grep|Glob)$)/ }, async ($, e, next) => {
    if (!taken) return next(e)
    // An argument with a name that the host reserves is under $shadowed.
    const { tool, tool_use_id, $shadowed, ...input } = e as typeof e & { $shadowed?: object }
    const [session_id, cwd, info] = await Promise.all([$.session.id(), $.session.cwd(), $.session.info(), batches])
    const event = {
      hook_event_name: 'PreToolUse', session_id, cwd, transcript_path: info.transcriptPath, prompt_id: info.promptId,
      agent_id: agents.get(tool_use_id), tool_name: tool, tool_use_id, tool_input: { ...input, ...$shadowed },
    }
    const [result] = await Promise.all([next(e), record($, event, next.signal)])
    return result
  })

  on('classic.PostToolUse', async ($, e, next) => (taken ? withNotes(...(await Promise.all([next(e), endCall($, e, next.signal)]))) : next(e)))

  on('classic.PostToolUseFailure', async ($, e, next) => (taken ? withNotes(...(await Promise.all([next(e), endCall($, e, next.signal)]))) : next(e)))

  // The host spares a batch this hook if it holds only Reads that gave numbered lines, each of which has had its own event.
  on('classic.PostToolBatch', { tool_calls: [{ tool_name: /^(?!Read$)/ }, { tool_response: /^(?! *\d+\t)/ }] }, async ($, e, next) => {
    if (!taken) return next(e)
    const untold = e.tool_calls.filter(call => !told.delete(call.tool_use_id))
    if (untold.length === 0 && e.tool_calls.every(call => READS.test(call.tool_name))) return next(e)
    // With no call to add, it only says that the user's hooks are over.
    const sent = (batches = batches.then(() => record($, e)))
    const [result] = await Promise.all([next(e), untold.length > 0 && sent])
    return result
  })

  on('classic.Stop', (_, e, next) => batches.then(() => next(e)))

  on('classic.SubagentStop', (_, e, next) => batches.then(() => next(e)))
}
