// Time Machine's plugin for OpenCode. `tm install` writes it, and `tm uninstall` removes it.
// It is glue: it passes each hook's arguments to the programs, which do the work.
import type { Hooks, Plugin } from '@opencode-ai/plugin'
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'

/** `tm install` writes the programs' folder here. */
const BIN = ''

const AGENT = ['--agent', 'opencode']

const COMMANDS = {
  tm: 'Time Machine: see the recorded steps, compare them, put files back',
  chronos: 'Time Machine: list checkpoints, compare them, roll back',
}

/** Tools that need no snapshot, so that only their end is told. */
const READS = /^(read|grep|glob)$/

/** How long the relay has to show that it is alive, while an event waits. */
const SILENCE_MS = 1000

/** What the recorder prints: for the model, for the user, and in answer to a command. */
type Answer = { note?: string; warning?: string; text?: string }

type Session = {
  /** The id of the prompt that began the turn, until the turn's end has been told. */
  turn?: string
  isBusy?: boolean
  reply?: string
  /** The user's choices, which a message without them would set back. */
  chosen?: { agent: string; model: { providerID: string; modelID: string } }
  /** When each running call began. */
  running: Map<string, number>
  /** The model's message that made each call. */
  messages: Map<string, string>
}

/** The recorder, by way of `tm-mcp relay`. Whatever that does not answer goes to a process. */
function recorder(cwd: string) {
  let relay: { socket?: string; end: () => void } | undefined

  const start = () => {
    const child = spawn(`${BIN}/tm-mcp`, ['relay', ...AGENT], { cwd, stdio: ['ignore', 'pipe', 'ignore'], detached: true })
    const started: NonNullable<typeof relay> = (relay = { end: () => child.kill('SIGTERM') && child.kill('SIGCONT') })
    const gone = () => relay === started && (relay = undefined)
    child.on('error', gone).on('exit', gone).unref()
    child.stdout.once('data', line => (started.socket = /^listening on (.+)\n/.exec(String(line))?.[1]))
  }

  const post = async (id: string, body: string): Promise<string | undefined> => {
    const asked = relay
    if (!asked?.socket) return undefined
    const ask = (path: string, init: RequestInit) => fetch(`http://localhost/${path}`, { ...init, unix: asked.socket } as RequestInit)
    const givenUp = new AbortController()
    // A relay that was stopped gives no sign of life. One that only waits for a snapshot does.
    const watch = setInterval(() => ask('', { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => givenUp.abort()), SILENCE_MS)
    try {
      const response = await ask(`${id}/${Date.now()}`, { method: 'POST', body, signal: givenUp.signal })
      if (response.ok) return await response.text()
    } catch {
      // It is ended below.
    } finally {
      clearInterval(watch)
    }
    asked.socket = undefined
    asked.end()
    return undefined
  }

  const run = (id: string, body: string) =>
    new Promise<string>(resolve => {
      const child = spawn(`${BIN}/tm-hook`, AGENT, { cwd, env: { ...process.env, TM_EVENT_ID: id }, stdio: ['pipe', 'pipe', 'ignore'] })
      let printed = ''
      child.on('error', () => resolve('')).on('close', () => resolve(printed))
      child.stdout.setEncoding('utf8').on('data', text => (printed += text))
      child.stdin.on('error', () => {}).end(body)
    })

  return {
    wake: () => relay ?? start(),
    end: () => relay?.end(),
    async send(event: { hook: string; [field: string]: unknown }): Promise<Answer> {
      // By this id a second attempt finds what the first had recorded.
      const [id, body] = [crypto.randomUUID(), JSON.stringify(event)]
      // A command must not be tried twice.
      const relayed = event.hook === 'command.execute.before' ? undefined : await post(id, body)
      return JSON.parse((relayed ?? (await run(id, body))) || '{}')
    },
  }
}

/** Makes hooks that never fail, since one that throws denies the call. */
function harmless(hooks: Hooks): Hooks {
  const guard = (hook: (...args: unknown[]) => Promise<void>) => (...args: unknown[]) => hook(...args).catch(() => {})
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guard(hook)]))
}

export const TimeMachine: Plugin = async ({ client, directory }) => {
  if (!existsSync(`${BIN}/tm-hook`)) return {}
  const { wake, end, send } = recorder(directory)
  const sessions = new Map<string, Session>()
  const ours = new Set<string>() // commands whose names the user has not taken
  let shell: string | undefined
  /** OpenCode does not wait for what its events start, so the next hook does. */
  let told: Promise<unknown> = Promise.resolve()

  const toast = (message: string) => client.tui.showToast({ body: { title: 'Time Machine', message, variant: 'warning' } }).catch(() => {})

  const tell = async (hook: string, input: object, more?: object): Promise<Answer> => {
    await told
    const answer = await send({ hook, input, directory, shell, ...more }).catch((): Answer => ({}))
    if (answer.warning) void toast(answer.warning)
    return answer
  }

  const session = (sessionID: string, isNew = false): Session => {
    let known = sessions.get(sessionID)
    if (!known) {
      sessions.set(sessionID, (known = { running: new Map(), messages: new Map() }))
      if (!isNew) told = tell('session.resumed', { sessionID })
    }
    return known
  }

  /** An interrupted command ends after its session has gone idle, and still belongs to the turn. */
  const endTurnIfOver = (sessionID: string) => {
    const s = sessions.get(sessionID)
    if (!s?.turn || s.isBusy !== false || s.running.size > 0) return
    told = tell('event', { type: 'session.idle', properties: { sessionID } }, { reply: s.reply })
    s.turn = s.reply = undefined
    s.messages.clear()
  }

  const endCall = async (sessionID: string, callID: string, hook: string, input: object, output?: object) => {
    const s = session(sessionID)
    const milliseconds = Date.now() - (s.running.get(callID) ?? Date.now())
    const answer = tell(hook, input, { output, milliseconds, message: s.messages.get(callID) })
    told = answer
    s.running.delete(callID)
    endTurnIfOver(sessionID)
    return (await answer).note
  }

  const show = async (input: { command: string; sessionID: string; arguments: string }) => {
    const s = session(input.sessionID)
    if (s.isBusy) return toast(`Type /${input.command} again when this turn has ended.`)
    const { text = 'Time Machine did not answer. In a terminal, run: tm doctor' } = await tell('command.execute.before', input)
    const shown = `/${input.command} ${input.arguments}\n\n${text.trimEnd()}`
    return client.session.prompt({ path: { id: input.sessionID }, body: { ...s.chosen, noReply: true, parts: [{ type: 'text', text: shown, ignored: true }] } })
  }

  const hooks = harmless({
    async config(config) {
      shell = (config as { shell?: string }).shell
      config.mcp = { chronos: { type: 'local', command: [`${BIN}/tm-mcp`] }, ...config.mcp }
      for (const [name, description] of Object.entries(COMMANDS)) {
        if (config.command?.[name]) continue
        config.command = { ...config.command, [name]: { description, template: name } }
        ours.add(name)
      }
    },

    async event({ event }) {
      if (event.type === 'session.created') {
        session(event.properties.info.id, true)
        told = tell('event', event)
      } else if (event.type === 'session.status') {
        const s = sessions.get(event.properties.sessionID)
        if (s) s.isBusy = event.properties.status.type !== 'idle'
        endTurnIfOver(event.properties.sessionID)
      } else if (event.type === 'message.part.updated') {
        const { part } = event.properties
        const s = sessions.get(part.sessionID)
        if (s && part.type === 'text' && part.time?.end) s.reply = part.text
        if (!s || part.type !== 'tool') return
        // The hooks know a command's subtask by the id of its part.
        const callID = s.running.has(part.id) ? part.id : part.callID
        s.messages.set(callID, part.messageID)
        if (part.state.status === 'error' && s.running.has(callID)) {
          await endCall(part.sessionID, callID, 'event', { ...event, properties: { sessionID: part.sessionID, part: { ...part, callID } } })
        }
      }
    },

    async 'chat.message'(input, { message, parts }) {
      if (parts.every(part => part.type === 'text' && part.ignored)) return
      const s = session(input.sessionID)
      s.chosen = { agent: message.agent, model: message.model }
      // What is typed during a turn joins it.
      if (!s.isBusy || !s.turn) {
        Object.assign(s, { turn: message.id, isBusy: undefined })
        s.running.clear()
      }
      const { note } = await tell('chat.message', input, { output: { parts: parts.map(part => ({ ...part, url: undefined })) }, turn: s.turn })
      if (note) parts.push({ id: `${parts.at(-1)?.id}tm`, sessionID: input.sessionID, messageID: message.id, type: 'text', text: note, synthetic: true })
      wake()
    },

    async 'tool.execute.before'(input, output) {
      const s = session(input.sessionID)
      s.running.set(input.callID, Date.now())
      if (READS.test(input.tool)) return
      await tell('tool.execute.before', input, { output, message: s.messages.get(input.callID) })
      if (s.running.has(input.callID)) s.running.set(input.callID, Date.now())
    },

    async 'tool.execute.after'(input, output) {
      const ended = endCall(input.sessionID, input.callID, 'tool.execute.after', input, { ...output, attachments: undefined })
      // OpenCode drops the output of an interrupted command unless it comes at once.
      const note = output.metadata?.exit === null ? undefined : await ended
      if (!note) return
      const { content } = output as { content?: object[] } // an MCP server's
      if (content) content.push({ type: 'text', text: note })
      else output.output += `\n\n${note}`
    },

    async 'shell.env'({ sessionID }, { env }) {
      if (sessionID) Object.assign(env, { TM_OPENCODE_SESSION: sessionID, TM_OPENCODE_PROJECT: directory })
    },

    async dispose() {
      await Promise.all([...sessions.keys()].map(sessionID => tell('dispose', { sessionID })))
      end()
    },
  })

  return {
    ...hooks,
    async 'command.execute.before'(input) {
      if (!ours.has(input.command)) return
      await show(input).catch(error => toast(String(error)))
      // Nothing else keeps OpenCode from calling the model.
      throw new Error('Time Machine has answered, with no model call.')
    },
  }
}
