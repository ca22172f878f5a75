//go:build host

package agenttest

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/hosttest"
)

// request is what the model needs of a request in any of the formats.
type request struct {
	Model  string
	Stream bool
	Tools  []tool
	Input  []tool
}

// tool is one tool, or a group of them.
type tool struct {
	Name                        string
	Function                    struct{ Name string }
	Tools, FunctionDeclarations []tool
}

// offered names the tools that the model may call.
func (r request) offered() (names []string) {
	tools := slices.Clone(r.Tools)
	for _, item := range r.Input {
		tools = append(tools, item.Tools...)
	}
	for i := 0; i < len(tools); i++ {
		tools = slices.Concat(tools, tools[i].Tools, tools[i].FunctionDeclarations)
		if name := tools[i].Name + tools[i].Function.Name; name != "" {
			names = append(names, name)
		}
	}
	return names
}

func callID(request, index int) string { return fmt.Sprintf("call_%d_%d", request, index) }

// responses answers Codex. A tool in a namespace is called "namespace.name".
func responses(req request, id int, calls []Call) []object {
	response := object{"id": fmt.Sprint("resp_", id), "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	events := []object{{"type": "response.created", "response": response}}
	add := func(item object) { events = append(events, object{"type": "response.output_item.done", "item": item}) }
	offered := req.offered()
	for i, call := range calls {
		item := object{"call_id": callID(id, i)}
		if namespace, name, ok := strings.Cut(call.Tool, "."); ok {
			item["namespace"], call.Tool = namespace, name
		} else if slices.Contains(offered, "exec") && !slices.Contains(offered, call.Tool) {
			// Most of Codex's models reach their tools from JavaScript.
			call = Call{"exec", fmt.Sprintf("text(await tools.%s(%s))", call.Tool, encode(call.Input))}
		}
		item["name"] = call.Tool
		if text, ok := call.Input.(string); ok {
			item["type"], item["input"] = "custom_tool_call", text
		} else {
			item["type"], item["arguments"] = "function_call", encode(call.Input)
		}
		add(item)
	}
	if len(calls) == 0 {
		add(object{"type": "message", "id": fmt.Sprint("msg_", id), "role": "assistant", "content": []object{{"type": "output_text", "text": hosttest.Done}}})
	}
	return append(events, object{"type": "response.completed", "response": response})
}

// generated answers Gemini CLI.
func generated(_ request, id int, calls []Call) []object {
	var parts []object
	for i, call := range calls {
		parts = append(parts, object{"functionCall": object{"id": callID(id, i), "name": call.Tool, "args": call.Input}})
	}
	if len(calls) == 0 {
		parts = []object{{"text": hosttest.Done}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}}
}

// completions answers OpenCode and Copilot CLI.
func completions(req request, id int, calls []Call) []object {
	message, finish := object{"role": "assistant", "content": hosttest.Done}, "stop"
	var made []object
	for i, call := range calls {
		made = append(made, object{"index": i, "id": callID(id, i), "type": "function", "function": object{"name": call.Tool, "arguments": encode(call.Input)}})
		message["content"], message["tool_calls"], finish = "", made, "tool_calls"
	}
	chunk := func(kind string, choice object) object {
		choice["index"] = 0
		return object{
			"id": fmt.Sprint("chat_", id), "object": kind, "created": 0, "model": req.Model, "choices": []object{choice},
			"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		}
	}
	if !req.Stream {
		return []object{chunk("chat.completion", object{"message": message, "finish_reason": finish})}
	}
	return []object{
		chunk("chat.completion.chunk", object{"delta": message}),
		chunk("chat.completion.chunk", object{"delta": object{}, "finish_reason": finish}),
	}
}
