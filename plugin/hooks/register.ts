// The /tm command. `tm slash` does the work; this only tells it where the text
// was typed and hands its answer back, for the person's eyes alone.
import type { PluginOptions, Register, ToolCallArgs } from 'claude-code'

/** Cells that the transcript takes for the margin beside a command's output. */
const MARGIN = 6

/** The longest that the host lets a program run; a large restore must not be cut off. */
const TIMEOUT_MS = 600_000

/** The exit status by which `tm slash` asks for a tool call, as a rerun does. */
const NEEDS_HOST = 75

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
  on('session.start', async ($, e, next) => {
    await $.command.register({
      name: 'tm',
      description: 'Time Machine: see the recorded steps, compare them, put files back',
      argumentHint: '[show N | diff N | restore N | help]',
    })
    return next(e)
  })

  on('command.run', { command: 'tm' }, async ($, e) => {
    try {
      const [surface = 'none'] = await $.session.surfaces()
      const env = { ...(await $.process.hookEnv()), ...optionVariables(options) }
      const slash = (flags: string[], stdin?: string) =>
        $.process.run(
          [
            `${$.plugin.root}/libexec/launch`, 'tm', 'slash',
            '--columns', String(Math.max(e.presentation.columns - MARGIN, 1)),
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
    }
  })
}
