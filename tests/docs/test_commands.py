import re
import shlex

import pytest

from docs.write_commands import PAGE, contexts, reference

COMMANDS = [context for context in contexts() if not hasattr(context.command, "commands")]
every_command = pytest.mark.parametrize("context", COMMANDS, ids=lambda context: context.command_path)


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "docs/commands.md is stale. Run: make reference"


@every_command
def test_a_command_and_each_of_its_parameters_has_help(context):
    assert context.command.help
    assert [parameter.name for parameter in context.command.params if not (parameter.help or parameter.hidden)] == []


@every_command
def test_a_command_has_an_example_and_its_examples_use_real_options(context):
    name = context.command_path.removeprefix("mobius ")
    examples = re.findall(rf"^\s+(?:\w+=\S+ )*mobius (?:--db \S+ )?{name}\b(.*)", context.command.help, re.MULTILINE)
    known = {option for parameter in context.command.params for option in (*parameter.opts, *parameter.secondary_opts)}
    used = {word.partition("=")[0] for example in examples for word in shlex.split(example) if word.startswith("--")}
    assert examples
    assert used <= known
