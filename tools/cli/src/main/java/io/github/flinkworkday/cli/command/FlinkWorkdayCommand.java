package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.Logs;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.simulator.SimulateCommand;

import org.apache.flink.util.ExceptionUtils;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * The root of the command line. A subcommand gets the {@link Invocation} if its constructor asks.
 */
@Command(
        name = "flink-workday",
        description = "Loads Workday reports into tables and keeps them current.",
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "%nCommands:%n",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            " 0:Done.",
            " 1:Failed, and needs a person.",
            " 2:Wrong arguments or file.",
            " 3:verify found differences.",
            "75:Failed, but worth trying again later."
        },
        footer = {
            "  export WORKDAY_USERNAME=... WORKDAY_PASSWORD=...",
            "  flink-workday describe 'REPORT_URL' --pipeline > pipeline.yml",
            "  flink-workday check pipeline.yml",
            "  flink-workday run pipeline.yml",
            "  flink-workday sql -e 'SELECT COUNT(*) FROM workday.journal'"
        })
public final class FlinkWorkdayCommand {
    private static final List<Class<?>> COMMANDS =
            List.of(
                    DemoCommand.class,
                    RunCommand.class,
                    CheckCommand.class,
                    VerifyCommand.class,
                    StatusCommand.class,
                    MaintainCommand.class,
                    EraseCommand.class,
                    DescribeCommand.class,
                    DbtSourcesCommand.class,
                    SqlCommand.class,
                    DeployCommand.class,
                    LogCommand.class,
                    RewindCommand.class,
                    ResetCommand.class,
                    SimulateCommand.class,
                    CompletionCommand.class,
                    CommandLine.HelpCommand.class);

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show logs and stack traces.")
    private boolean verbose;

    private FlinkWorkdayCommand() {}

    /** Runs one command to its end, and returns its exit status. It throws nothing. */
    public static int execute(Invocation invocation, String... arguments) {
        Console console = invocation.console();
        FlinkWorkdayCommand root = new FlinkWorkdayCommand();
        try {
            CommandLine commandLine = root.commandLine(invocation, commandsFor(arguments));
            ParseResult parsed = commandLine.parseArgs(commandFirst(commandLine, arguments));
            if (CommandLine.printHelpIfRequested(parsed)) {
                return ExitStatus.DONE.code();
            } else if (!parsed.hasSubcommand()) {
                commandLine.usage(console.err());
                return ExitStatus.WRONG_INPUT.code();
            }
            try (Logs ignored = Logs.to(console, root.verbose)) {
                int status = new CommandLine.RunLast().execute(parsed);
                console.requireResultsWritten();
                return status;
            }
        } catch (ParameterException e) {
            console.error(messageOf(e));
            UnmatchedArgumentException.printSuggestions(e, console.err());
            console.say(
                    "See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
            return ExitStatus.WRONG_INPUT.code();
        } catch (RuntimeException | Error e) {
            if (root.verbose) {
                console.say(ExceptionUtils.stringifyException(e));
            }
            ExplainedException failure = Failures.explain(e);
            console.status(List.of());
            console.error(failure.getMessage());
            return failure.status().code();
        } finally {
            console.flush();
        }
    }

    /**
     * Picocli is slow to read each command's options, so a command that is named first stands
     * alone.
     */
    private static List<Class<?>> commandsFor(String[] arguments) {
        String first = arguments.length == 0 ? "" : arguments[0];
        return COMMANDS.stream()
                .filter(
                        command ->
                                !Set.of("help", "completion").contains(first)
                                        && requireNonNull(command.getAnnotation(Command.class))
                                                .name()
                                                .equals(first))
                .findFirst()
                .<List<Class<?>>>map(List::of)
                .orElse(COMMANDS);
    }

    /** A stray argument of {@code erase} may name the person. */
    private static String messageOf(ParameterException mistake) {
        boolean mayNamePerson =
                mistake instanceof UnmatchedArgumentException
                        && mistake.getCommandLine().getCommand() instanceof EraseCommand;
        return mayNamePerson
                ? "An argument is no option of erase, nor the value of one. Give each id a --value of its own."
                : String.valueOf(mistake.getMessage());
    }

    private CommandLine commandLine(Invocation invocation, List<Class<?>> commands) {
        CommandLine commandLine = new CommandLine(this, new Factory(invocation));
        commands.forEach(commandLine::addSubcommand);
        CommandSpec root = commandLine.getCommandSpec();
        root.version(
                "flink-workday "
                        + requireNonNullElse(
                                getClass().getPackage().getImplementationVersion(),
                                "(not packaged)"));
        root.addOption(
                CommandLine.Model.OptionSpec.builder("-V", "--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build());
        polish(root);
        commandLine.getSubcommands().values().forEach(command -> polish(command.getCommandSpec()));
        return commandLine
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setAllowSubcommandsAsOptionParameters(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(24)
                .setOut(invocation.console().out())
                .setErr(invocation.console().err());
    }

    /** Gives every command the same help, with its footer as examples. */
    private static void polish(CommandSpec command) {
        if (command.findOption("--help") == null) {
            command.addOption(
                    CommandLine.Model.OptionSpec.builder("-h", "--help")
                            .usageHelp(true)
                            .description("Show this help.")
                            .build());
        }
        CommandLine.Model.UsageMessageSpec usage =
                command.usageMessage().abbreviateSynopsis(true).sortOptions(false);
        if (usage.footer().length > 0 && !List.of(usage.footer()).contains("Examples:")) {
            usage.footerHeading("%nExamples:%n");
        }
    }

    /**
     * Lets a command's options also stand before its name, as in {@code --warehouse dw.duckdb sql}.
     */
    private static String[] commandFirst(CommandLine commandLine, String[] arguments) {
        int at = 0;
        while (at < arguments.length && arguments[at].startsWith("-")) {
            at +=
                    Set.of("--warehouse", "--cluster", "--format", "-D").contains(arguments[at])
                            ? 2
                            : 1;
        }
        List<String> reordered = new ArrayList<>(List.of(arguments));
        if (at < arguments.length && commandLine.getSubcommands().containsKey(arguments[at])) {
            reordered.add(0, reordered.remove(at));
        }
        return reordered.toArray(String[]::new);
    }

    private record Factory(Invocation invocation) implements CommandLine.IFactory {
        @Override
        public <T> T create(Class<T> type) throws Exception {
            try {
                return type.getDeclaredConstructor(Invocation.class).newInstance(invocation);
            } catch (NoSuchMethodException e) {
                return CommandLine.defaultFactory().create(type);
            }
        }
    }
}
