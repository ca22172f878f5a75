// Glue between Claude Code and the programs, which do the work and the layout:
// `tm slash` answers commands, `tm-log frame` draws the status line and the
// pane, and `tm-record` hears what no classic hook tells it.
import type { CommandSpec, PluginOptions, Register, TextProps, ToolCallArgs } from 'claude-code'

/** Cells that the transcript takes for the margin beside a command's output. */
const MARGIN = 6

/** Cells between the transcript and a docked pane. */
const DIVIDER = 1

/** The longest that the host lets a program run; a large restore must not be cut off. */
const TIMEOUT_MS = 600_000

/** The exit status by which `tm slash` asks for a tool call, as a rerun does. */
const NEEDS_HOST = 75

const PANE = 'timeline'

/** Rows that the pane asks for when it sits above the prompt. */
const PANE_ROWS = 16

/** The pane's room, and the cells that it takes from the transcript when it is docked beside it. */
const CLOSED = { columns: 0, rows: 0, docked: 0 }

/** The least time between two frames, so that a burst of calls starts few programs. */
const FRAME_MS = 250

/** With the pane closed, how long the status line may lag behind the calls. */
const STATUS_MS = 15_000

/** Enough of a turn's end to hold the results of its last batch, where a No is found. */
const LAST_MESSAGES = 32

/** How often an open pane looks for steps that were made elsewhere. */
const PANE_POLL_MS = 1000

/** The classic hook's command, which no other plugin or skill can take. */
const LONG_NAME = 'time-machine:tm'

/** The commands, each with what to do if its name is taken. */
const COMMANDS: (CommandSpec & { instead: string })[] = [
  {
    name: 'tm',
    description: 'Time Machine: see the recorded steps, compare them, put files back',
    argumentHint: '[show N | diff N | restore N | help]',
    instead: `type /${LONG_NAME}`,
  },
  {
    name: 'chronos',
    description: 'Time Machine: list checkpoints, compare them, roll back',
    argumentHint: '[diff ID | rollback ID | help]',
    instead: `type /${LONG_NAME} chronos`,
  },
  {
    name: 'tm-pane',
    description: 'Time Machine: open or close the live timeline',
    immediate: true,
    instead: 'run tm log --follow in a terminal',
  },
]

/** What `tm-log frame` prints. */
type Frame = { status: string; pane: (TextProps & { children: string })[][] }

/** A call to make, the inputs that permissions must allow, and what to ask if they are unsure. */
type HostCall = {
  ticket: unknown
  tool: string
  input: Record<string, unknown>
  checks: Record<string, unknown>[]
  question: string
}

/** The options that the user set, under the names by which classic hooks receive them. */
function optionVariables(options: PluginOptions): Record<string, string> {
  return Object.fromEntries(
    Object.entries(options)
      .filter(([, value]) => value !== '')
      .map(([key, value]) => [`CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}`, String(value)]),
  )
}

export const register: Register = (on, options) => {
  let frame: Frame = { status: '', pane: [] }
  let room = CLOSED
  let refresh = () => {}
  let started: Record<string, string> = {} // just after /resume, hookEnv can still name the session before
  let isInTurn = false
  let isLagging = false // behind a subagent's call
  const taken = new Set<string>() // names of ours that the host gave to someone else
  const slashName = () => `/${taken.has('tm') ? LONG_NAME : 'tm'}`

  on('session.start', async ($, e, next) => {
    for (const { instead, ...command } of COMMANDS) {
      try {
        await $.command.register(command)
      } catch {
        taken.add(command.name)
        $.ui.log(`/${command.name} belongs to another skill or command. For Time Machine's, ${instead}`)
      }
    }

    const draw = async () => {
      if ((await $.session.surfaces()).length === 0) return
      const { stdout } = await $.process.run(
        [`${$.plugin.root}/libexec/launch`, 'tm-log', 'frame', `--width=${room.columns}`, `--rows=${room.rows}`],
        { env: { ...(await $.process.hookEnv()), ...optionVariables(options), ...started, TM_SLASH: '1' } },
      )
      frame = JSON.parse(stdout)
    }
    // No call waits for this loop. It begins here because Esc kills whatever a call's hook starts.
    void (async () => {
      for (;;) {
        const due = new Promise<void>(resolve => (refresh = resolve))
        const before = JSON.stringify(frame)
        await draw().catch(() => (frame = { status: `tm · no answer; try ${slashName()} status`, pane: [] }))
        if (JSON.stringify(frame) !== before) {
          $.ui.status(frame.status)
          $.ui.invalidate('ui.render')
        }
        await $.clock.sleep(FRAME_MS)
        await (room.rows > 0 || isInTurn ? Promise.race([due, $.clock.sleep(room.rows > 0 ? PANE_POLL_MS : STATUS_MS)]) : due)
      }
    })().catch(() => {}) // the module was unloaded
    return next(e)
  })

  // Unlike session.start, this also follows /clear and /resume.
  on('classic.SessionStart', ($, e, next) => {
    started = { CLAUDE_CODE_SESSION_ID: e.session_id }
    return next(e).finally(() => refresh())
  })

  // No classic hook says that the commands inside a typed skill have run.
  on('turn.start', async ($, e, next) => {
    if (!e.agentId) {
      isInTurn = true
      refresh()
    }
    if (/^\s*(\/|<command-)/.test(e.text)) {
      const env = { ...(await $.process.hookEnv()), ...optionVariables(options) }
      const event = { hook_event_name: 'PromptExpanded', session_id: await $.session.id() }
      await $.process
        .run([`${$.plugin.root}/libexec/launch`, 'tm-record'], { env, stdin: JSON.stringify(event) })
        .catch(() => {}) // the next event says so too
    }
    return next(e)
  })

  // A subagent can work on between turns. The main loop's calls are spared a hook, which would delay each.
  on('tool.call', { agentId: /./ }, ($, e, next) => {
    if (!isInTurn && !isLagging) {
      isLagging = true
      $.clock.after(STATUS_MS, () => ((isLagging = false), refresh()))
    }
    return next(e)
  })

  // After Esc or a No, no classic hook says that the open calls are over.
  // Nor does any come after the user's own Stop hooks, which may have changed files.
  on('turn.complete', async ($, e, next) => {
    if (!e.agentId) {
      const env = { ...(await $.process.hookEnv()), ...optionVariables(options) }
      isInTurn = false
      const messages = await $.session.messages({ last: LAST_MESSAGES }).catch(() => [])
      const failed = (Array.isArray(messages) ? messages : [])
        .flatMap(message => message.toolResults ?? [])
        .filter(result => result.isError)
        .map(result => ({ tool_use_id: result.tool_use_id, tool_response: result.text }))
      const event = { hook_event_name: 'TurnEnd', session_id: await $.session.id(), is_interrupt: e.isAborted, tool_calls: failed, hooks_done: true }
      await $.process
        .run([`${$.plugin.root}/libexec/launch`, 'tm-record'], { env, stdin: JSON.stringify(event) })
        .catch(() => {}) // the next event closes them
    }
    refresh()
    return next(e)
  })

  // It answers with no text, which the model would be sent in the middle of a turn.
  on('command.run', { command: 'tm-pane' }, async ($, e, next) => {
    if (taken.has(e.command)) return next(e)
    if ((await $.session.surfaces()).length === 0) {
      return { text: 'There is no screen for a pane. In a terminal, run: tm log --follow', exitCode: 1, isTextDisplayOnly: true }
    }
    if ((await $.ui.panes()).some(pane => pane.id === PANE)) {
      await $.ui.close({ id: PANE })
      room = CLOSED
    } else {
      await $.ui.open({ id: PANE, title: 'Time Machine', rows: PANE_ROWS })
    }
    return {}
  })

  on('ui.close', { id: PANE }, ($, e, next) => {
    room = CLOSED
    return next(e)
  })

  on('ui.render', { component: 'Pane', requestId: PANE }, ($, e) => {
    const { Box, Text } = $.ui.resolve(e)
    const isDocked = e.props.placement === 'dock'
    const paddingLeft = isDocked ? 1 : 0 // only the inline frame has its own
    const columns = e.props.bodyColumns - paddingLeft
    if (room.columns !== columns || room.rows !== e.props.scroll.bodyRows) refresh()
    room = { columns, rows: e.props.scroll.bodyRows, docked: isDocked ? e.props.bodyColumns + DIVIDER : 0 }
    const lines = frame.pane.map(spans => Text({ wrap: 'truncate-end', children: spans.map(span => Text(span)) }))
    return Box({ flexDirection: 'column', paddingLeft, children: lines })
  })

  // The last is the classic hook's command, taken here because only a mod learns its origin.
  on('command.run', { command: ['tm', 'chronos', LONG_NAME] }, async ($, e, next) => {
    if (taken.has(e.command)) return next(e)
    try {
      const [surface = 'none'] = await $.session.surfaces()
      const env = { ...(await $.process.hookEnv()), ...optionVariables(options), TM_SLASH_NAME: slashName() }
      const slash = (flags: string[], stdin?: string) =>
        $.process.run(
          [
            `${$.plugin.root}/libexec/launch`, 'tm', 'slash',
            '--columns', String(Math.max(e.presentation.columns - room.docked - MARGIN, 1)),
            '--command', e.command,
            '--origin', e.origin.kind,
            '--surface', surface,
            ...flags, '--', e.args,
          ],
          { env, stdin, timeoutMs: TIMEOUT_MS },
        )

      // $.tool.call skips the session's permissions, so they are applied here.
      const make = async ({ tool, input, checks, question }: HostCall) => {
        const verdicts = await Promise.all(checks.map(input => $.tool.check({ tool, input })))
        const denied = verdicts.find(v => v.decision === 'deny')
        if (denied) return { deny: denied.reason || 'a rule denies it' }
        if (verdicts.some(v => v.decision !== 'allow')) {
          const choice = await $.ui.ask(question, ['Run', 'Cancel']).catch(() => '')
          if (choice !== 'Run') return { unconfirmed: true }
        }
        return $.tool.call({ ...input, tool } as ToolCallArgs)
      }

      let answer = await slash([])
      if (answer.exitCode === NEEDS_HOST) {
        const call: HostCall = JSON.parse(answer.stdout)
        const reply = await make(call).catch(error => ({ failed: String(error) }))
        answer = await slash(['--reply'], JSON.stringify({ ...reply, ticket: call.ticket }))
      }
      const { stdout, stderr, exitCode } = answer
      return { text: (stdout + stderr).trimEnd(), exitCode, isTextDisplayOnly: true }
    } catch (error) {
      return { text: `could not run tm: ${String(error)}`, exitCode: 1, isTextDisplayOnly: true }
    } finally {
      refresh()
    }
  })
}
