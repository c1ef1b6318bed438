"""Before a render, translate `rule` in perceptron.py into the explorer's JavaScript.

The translation means what the rule means on tensors. Whatever could mean something
else in JavaScript is refused. Every value becomes a number, with 1 and 0 for truth.
"""

import ast
from pathlib import Path
from typing import NamedTuple, NoReturn

SOURCE = Path("src/perceptron.py")
TARGET = Path("assets/explorer/rule.js")
TEMPLATE = """\
// Generated from `rule` in src/perceptron.py. Edit that, not this.
/** @type {{(score: number, label: number) => number}} */
export const rule = ({parameters}) => {{
  {body}
}};
"""
Symbols = dict[type[ast.AST], str]
ARITHMETIC: Symbols = {ast.Add: "+", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
LOGIC: Symbols = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
COMPARISONS: Symbols = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "===",
    ast.NotEq: "!==",
}
USE_OPERATORS = "Use numbers, + - * / **, abs() and comparisons, joined by & | ^ ~"


class Value(NamedTuple):
    """An expression in JavaScript, and whether Python would hold it as a bool."""

    code: str
    is_bool: bool = False


def write_rule() -> None:
    """Bring rule.js up to date. Rewriting it unchanged would restart the preview."""
    script = translate(SOURCE.read_text("utf-8"))
    if not TARGET.exists() or TARGET.read_text("utf-8") != script:
        TARGET.write_text(script, "utf-8")


def translate(source: str) -> str:
    """A JavaScript module with the source's `rule`. ValueError if there can be none."""
    function = find_rule(source)
    # Python allows no $ in a name, so these cannot clash with JavaScript's own words.
    names = {given.arg: Value(f"${given.arg}") for given in function.args.args}
    parameters = ", ".join(value.code for value in names.values())
    lines = []
    for statement in function.body:
        match statement:
            case ast.Expr(ast.Constant(str())):
                continue
            case ast.Assign([ast.Name(name)], ast.expr() as right) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as right
            ):
                value = expression(right, names)
                lines.append(
                    f"{'' if name in names else 'let '}${name} = {value.code};"
                )
                names[name] = Value(f"${name}", value.is_bool)
            case ast.Return(ast.expr() as result):
                code = expression(result, names).code
                lines.append(f"return {code} + 0; // adding 0 turns -0 into 0")
                return TEMPLATE.format(parameters=parameters, body="\n  ".join(lines))
            case _:
                refuse(statement, "Use only `name = value` lines and one `return`")
    refuse(function, "End it with `return`")


def find_rule(source: str) -> ast.FunctionDef:
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise ValueError(f"{SOURCE}, line {error.lineno}: {error.msg}") from error
    found = None
    for statement in module.body:
        match statement:
            case ast.FunctionDef("rule"):
                found = statement
            case ast.Assign([ast.Name("rule")]):
                refuse(statement, "Define it with `def`, and do not replace it")
    if found is None:
        raise ValueError(f"{SOURCE} must define `rule(score, label)` for the explorer")
    if found.decorator_list:
        refuse(found.decorator_list[0], "Remove the decorator")
    given = found.args
    if len(given.args) != 2 or given.posonlyargs or given.kwonlyargs:
        refuse(found, "Give it two plain parameters, the score and the label")
    return found


def expression(node: ast.expr, names: dict[str, Value]) -> Value:
    match node:
        case ast.Constant(int() | float() as number) if number <= 2**53:
            is_bool = isinstance(number, bool)
            return Value(repr(int(number) if is_bool else number), is_bool)
        case ast.Name(name):
            if name not in names:
                refuse(node, "Assign it inside `rule`, before it is used")
            return names[name]
        case ast.Call(ast.Name("abs"), [argument], []) if "abs" not in names:
            return Value(f"Math.abs({as_number(argument, names)})")
        case ast.UnaryOp(ast.USub(), operand):
            return Value(f"(-{as_number(operand, names)})")
        case ast.UnaryOp(ast.UAdd(), operand):
            return Value(as_number(operand, names))
        case ast.UnaryOp(ast.Invert(), operand):
            return Value(f"(1 - {as_bool(operand, names)})", True)
        case ast.BinOp(left, operator, right) if type(operator) in LOGIC:
            symbol = LOGIC[type(operator)]
            code = f"({as_bool(left, names)} {symbol} {as_bool(right, names)})"
            return Value(code, True)
        case ast.BinOp(left, ast.Sub(), right):  # torch will not subtract a bool
            return Value(f"({as_number(left, names)} - {as_number(right, names)})")
        case ast.BinOp(left, operator, right) if type(operator) in ARITHMETIC:
            symbol = ARITHMETIC[type(operator)]
            a, b = expression(left, names), expression(right, names)
            both_bool = a.is_bool and b.is_bool
            if both_bool and symbol != "*":  # on tensors, True + True is True
                refuse(node, "Multiply one comparison by 1 first, to make it a number")
            return Value(f"({a.code} {symbol} {b.code})", both_bool)
        case ast.Compare(left, [comparison], [right]) if (
            type(comparison) in COMPARISONS
        ):
            a, b = expression(left, names), expression(right, names)
            symbol = COMPARISONS[type(comparison)]
            return Value(f"Number({a.code} {symbol} {b.code})", True)
        case ast.Compare(_, [_, _, *_]):
            refuse(node, "Write a chain as (a < b) & (b < c)")
        case ast.IfExp():
            refuse(node, "Multiply by the condition instead")
    refuse(node, USE_OPERATORS)


def as_number(node: ast.expr, names: dict[str, Value]) -> str:
    value = expression(node, names)
    if value.is_bool:
        refuse(node, "Multiply it by 1 first, to make it a number")
    return value.code


def as_bool(node: ast.expr, names: dict[str, Value]) -> str:
    value = expression(node, names)
    if not value.is_bool:
        refuse(node, "Use & | ^ ~ only on comparisons, each in its own brackets")
    return value.code


def refuse(node: ast.expr | ast.stmt, remedy: str) -> NoReturn:
    construct = ast.unparse(node).splitlines()[0]
    raise ValueError(
        f"{SOURCE}, line {node.lineno}: `{construct}` in `rule` cannot be translated"
        f" for the explorer. {remedy}."
    )


if __name__ == "__main__":
    write_rule()
