package cli

import (
	"cmp"
	"strings"

	"github.com/alecthomas/kong"

	"timemachine/internal/ui/verbs"
)

// describe lists a program's verbs, without the hidden ones.
func describe(model *kong.Application) verbs.Grammar {
	g := verbs.Grammar{Common: describeFlags(model.Flags)}
	for _, node := range model.Children {
		if !node.Hidden {
			g.Commands = append(g.Commands, describeCommand(node))
		}
	}
	return g
}

func describeCommand(node *kong.Node) verbs.Command {
	command := verbs.NewCommand(node.Name, node.Detail)
	command.Summary = cmp.Or(command.Summary, strings.TrimSuffix(node.Help, "."))
	command.Aliases, command.Flags = node.Aliases, describeFlags(node.Flags)
	for _, arg := range node.Positional {
		command.Args = append(command.Args, verbs.Arg{Value: describeValue(arg), Optional: !arg.Required, Repeats: arg.IsCumulative()})
	}
	if taker, ok := node.Target.Addr().Interface().(RestTaker); ok {
		command.Rest = taker.TakesRest()
	}
	return command
}

func describeFlags(flags []*kong.Flag) []verbs.Flag {
	var described []verbs.Flag
	for _, flag := range flags {
		f := verbs.Flag{Value: describeValue(flag.Value), Name: "--" + flag.Name, Hidden: flag.Hidden}
		if flag.Short != 0 {
			f.Short = "-" + string(flag.Short)
		}
		if flag.IsBool() {
			f.Placeholder = ""
		}
		if flag.Name == "help" {
			f.Help = "Explain the verb."
		}
		described = append(described, f)
	}
	return described
}

func describeValue(v *kong.Value) verbs.Value {
	return verbs.Value{Placeholder: cmp.Or(v.Tag.PlaceHolder, strings.ToUpper(v.Name)), Help: v.Help, Complete: v.Tag.Get("complete")}
}

// printHelp shows the default command's help when no command is named, as that
// is what the program would run, and then names the program's other verbs.
func printHelp(_ kong.HelpOptions, ctx *kong.Context) error {
	g := describe(ctx.Model)
	text := describeCommand(cmp.Or(ctx.Selected(), ctx.Model.DefaultCmd)).Help(g.Common)
	if ctx.Selected() == nil && len(g.Commands) > 1 {
		var others []string
		for _, command := range g.Commands[1:] {
			others = append(others, "tm "+command.Name)
		}
		text += "\nSee also: " + strings.Join(others, ", ") + "\n"
	}
	_, err := ctx.Stdout.Write([]byte(text))
	return err
}
