// The /tm command. `tm slash` does the work; this only tells it where the text
// was typed and hands its answer back, for the person's eyes alone.
import type { PluginOptions, Register } from 'claude-code'

/** Cells that the transcript takes for the margin beside a command's output. */
const MARGIN = 6

/** The longest that the host lets a program run; a large restore must not be cut off. */
const TIMEOUT_MS = 600_000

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
      const { stdout, stderr, exitCode } = await $.process.run(
        [
          `${$.plugin.root}/libexec/launch`, 'tm', 'slash',
          '--columns', String(Math.max(e.presentation.columns - MARGIN, 1)),
          '--origin', e.origin.kind,
          '--surface', surface,
          '--', e.args,
        ],
        { env: { ...(await $.process.hookEnv()), ...optionVariables(options) }, timeoutMs: TIMEOUT_MS },
      )
      return { text: (stdout + stderr).trimEnd(), exitCode, isTextDisplayOnly: true }
    } catch (error) {
      return { text: `could not run tm: ${String(error)}`, exitCode: 1, isTextDisplayOnly: true }
    }
  })
}
