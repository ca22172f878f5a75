package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/version"
	"timemachine/internal/base/when"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/verbs"
)

// parse fills in target and env from args. The command is nil when the answer
// was the help, the version or the grammar, and has been printed.
func parse(program string, target any, args []string, env *Env) (Command, error) {
	shared, ok := target.(interface{ globals() *Globals })
	if !ok {
		return nil, fmt.Errorf("the grammar of %s does not embed cli.Globals", program)
	}
	helped := false
	parser, err := kong.New(target,
		kong.Name("tm"),
		kong.Writers(env.Out, env.Err),
		kong.Exit(func(int) { helped = true }),
		kong.Help(printHelp),
		kong.KindMapper(reflect.String, kong.MapperFunc(decodeString)),
		kong.TypeMapper(reflect.TypeFor[[]string](), kong.MapperFunc(decodeStrings)),
		kong.NamedMapper("color", kong.MapperFunc(decodeColor)),
		kong.PostBuild(defaultToFirstCommand),
	)
	if err != nil {
		return nil, fmt.Errorf("the grammar of %s: %w", program, err)
	}

	if len(args) == 1 && args[0] == verbs.Request {
		return nil, env.PrintJSON(describe(parser.Model))
	}

	args = joinTimes(args)
	head := args
	dashes := slices.Index(args, "--")
	if dashes >= 0 {
		head = args[:dashes]
	}
	// A first look, which checks nothing, tells which command is meant, and so
	// what "--" means and whose help to point to.
	look, err := kong.Trace(parser, head)
	if err != nil {
		return nil, fmt.Errorf("the grammar of %s: %w", program, err)
	}
	node := look.Selected()
	if node == nil {
		node = parser.Model.DefaultCmd
	}
	taker, takesRest := node.Target.Addr().Interface().(RestTaker)
	if takesRest && dashes >= 0 {
		args, env.Rest = head, args[dashes+1:]
	}
	if slices.Contains(head, "--version") {
		if slices.Contains(head, "--json") {
			return nil, env.PrintJSON(map[string]string{"version": version.String()})
		}
		env.Printf("%s\n", version.String())
		return nil, nil
	}

	ctx, err := parser.Parse(args)
	if helped {
		return nil, nil
	}
	if err != nil {
		env.JSON = slices.Contains(head, "--json")
		usage := fail.Usage("%w", err)
		if takesRest && taker.TakesRest() == RestPaths && strings.HasPrefix(err.Error(), "unexpected argument") {
			usage = usage.Hint("paths go after --, as in: %s … -- PATH", env.Command(node.Name))
		}
		for _, arg := range node.Positional {
			if strings.HasPrefix(err.Error(), `expected "`+arg.Summary()) && arg.Help != "" {
				usage = usage.Hint("%s: %s", arg.Summary(), arg.Help)
			}
		}
		return nil, usage.Hint("see %s", env.Command(node.Name, "--help"))
	}
	command, ok := ctx.Selected().Target.Addr().Interface().(Command)
	if !ok {
		return nil, fmt.Errorf("%s %s has no method Run(*cli.Env) error", program, ctx.Selected().Name)
	}
	return command, env.configure(*shared.globals())
}

// joinTimes makes one word of a day and its clock time, so that "@yesterday noon" needs no quotes.
func joinTimes(args []string) []string {
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		if strings.HasPrefix(args[i], history.TimePrefix) && when.Continues(args[i], args[i+1]) {
			args = slices.Concat(args[:i], []string{args[i] + " " + args[i+1]}, args[i+2:])
		}
	}
	return args
}

func defaultToFirstCommand(k *kong.Kong) error {
	if len(k.Model.Children) == 0 {
		return fmt.Errorf("no command in %s", k.Model.Target.Type())
	}
	first := k.Model.Children[0]
	first.Tag.Default, first.Tag.HasDefault = "withargs", true
	k.Model.DefaultCmd = first
	return nil
}

// decodeString stands in for kong's own decoder, which passes a value through
// JSON and so replaces bytes that are not UTF-8.
func decodeString(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err != nil {
		return err
	}
	target.SetString(token.String())
	return nil
}

// decodeStrings keeps the bytes of a list intact in the same way. A flag's
// value is split at commas unless its tag says sep:"none".
func decodeStrings(ctx *kong.DecodeContext, target reflect.Value) error {
	var words []string
	if ctx.Value.Flag == nil {
		for _, token := range ctx.Scan.PopWhile(kong.Token.IsValue) {
			words = append(words, token.String())
		}
	} else {
		token, err := ctx.Scan.PopValue("string")
		if err != nil {
			return err
		}
		words = []string{token.String()}
		if sep := ctx.Value.Tag.Sep; sep != -1 {
			words = strings.Split(token.String(), string(sep))
		}
	}
	target.Set(reflect.AppendSlice(target, reflect.ValueOf(words)))
	return nil
}

// decodeColor reads "--color=MODE", "--color MODE" and a bare "--color".
func decodeColor(ctx *kong.DecodeContext, target reflect.Value) error {
	mode := "always"
	if next := ctx.Scan.Peek(); next.Type == kong.FlagValueToken || slices.Contains(colorModes, strings.ToLower(next.String())) {
		mode = ctx.Scan.Pop().String()
	}
	target.SetString(mode)
	return nil
}
