//! The constructors of declarations, instructions and expressions.

use std::rc::Rc;

use ruff_python_ast::{Operator as Binary, UnaryOp};
use terrace_ir::Result;

use super::arguments::{Call, Names, Words, expression, is_auto};
use super::{Object, Value, make};
use crate::bail;
use crate::loopy::expr::{Expr, Head, Name, Reducer};
use crate::loopy::kernel::{Action, Space};
use crate::loopy::syntax::{Draft, Match};
use crate::loopy::variable::{Axis, Layout, Role, Variable};
use crate::python::{Items, Operator, Text};
use crate::tirx::tree::{BinaryOp, Dtype, Loc};

pub fn call<'a>(name: &str, call: &mut Call<'_, 'a>) -> Result<Option<Value<'a>>> {
    let operand = |call: &mut Call, name| expression(&call.required(name)?, &call.loc.clone());
    let object = match name {
        "GlobalArg" | "ArrayArg" | "ConstantArg" => declaration(Role::Array, call)?,
        "TemporaryVariable" => declaration(Role::Temporary, call)?,
        "ValueArg" => declaration(Role::Value, call)?,
        "Assignment" => instruction(assignment(call)?, call)?,
        "BarrierInstruction" | "NoOpInstruction" => {
            let (mut draft, scope) = (Draft::new(&call.loc), call.arguments.keyword("synchronization_kind")?);
            draft.instruction.action = if name == "NoOpInstruction" {
                Action::Nothing
            } else {
                Action::Barrier(scope.unwrap_or(Space::Global))
            };
            instruction(draft, call)?
        }
        "var" | "Variable" => Object::Expr(Expr::name(&call.required("name")?)),
        "parse" => Object::Expr(operand(call, "expr_str")?),
        "TypeCast" => Object::Expr(Expr::new(Head::Cast(call.required("type")?), [operand(call, "child")?])),
        "TypedCSE" => {
            let (child, prefix) = (operand(call, "child")?, call.optional("prefix")?.unwrap_or("cse".into()));
            Object::Expr(Expr::new(Head::Common(prefix, call.arguments.keyword("dtype")?), [child]))
        }
        "Reduction" => {
            let Some(reducer) = Reducer::named(&call.required::<Name>("operation")?) else {
                bail!("this is not a kind of reduction")
            };
            let (inames, values) = (call.names("inames")?, operand(call, "expr")?);
            call.arguments.ignore(&["allow_simultaneous"]);
            if values.items().len() != reducer.arity() {
                bail!("`{}` cannot reduce `{values}`", reducer.name());
            }
            Object::Expr(Expr::new(Head::Reduce(reducer, inames), values.items().to_vec()))
        }
        "Optional" | "to_loopy_type" => return Ok(Some(call.arguments.take("value").unwrap_or(Value::Bool(false)))),
        "Options" => {
            let options = call.arguments.keywords.drain(..).flat_map(|(name, value)| [Value::text(&name), value]);
            return Ok(Some(Value::Dict(Items::new(options)?)));
        }
        _ => return Ok(None),
    };
    if let Object::Expr(expr) = &object {
        expr.bulk().check()?;
    }
    Ok(Some(Value::Object(object)))
}

fn declaration(role: Role, call: &mut Call) -> Result<Object> {
    let (names, mut variable) = (call.names("name")?, Variable::new(role, call.optional("dtype")?));
    call.name_the_rest(match role {
        Role::Value => "approximately is_output is_input",
        Role::Array => "shape dim_tags offset dim_names strides order",
        Role::Temporary => "shape address_space dim_tags offset dim_names strides order",
    });
    if role != Role::Value {
        array(&mut variable, call)?;
    }
    (variable.is_input, variable.is_output) =
        (call.arguments.keyword("is_input")?, call.arguments.keyword("is_output")?);
    call.arguments.ignore(&["approximately", "for_atomic", "alignment", "read_only", "storage_shape", "tags"]);
    Ok(Object::Variables(names.into_iter().map(|name| (name, variable.clone())).collect()))
}

fn array(variable: &mut Variable, call: &mut Call) -> Result {
    let (shape, loc) = (call.arguments.take("shape"), call.loc.clone());
    let sizes = |value: &Value| {
        let size = |item: &Value| match item {
            Value::None => Ok(vec![None]),
            _ if is_auto(item) => Ok(vec![None]),
            _ => Ok(expression(item, &loc)?.items().iter().cloned().map(Some).collect()),
        };
        value.one_or_many().iter().map(size).collect::<Result<Vec<_>>>().map(|all| all.concat())
    };
    variable.space = variable.space.or(call.optional::<Space>("address_space")?);
    variable.layout = make::order(call, "order")?.unwrap_or(Layout::RowMajor);
    if let Some(Words(tags)) = call.optional("dim_tags")? {
        variable.layout = layout(&tags, &loc)?;
    }
    if let Some(strides) = call.arguments.keyword::<Value>("strides")?.filter(|strides| !is_auto(strides)) {
        variable.layout =
            Layout::Axes(sizes(&strides)?.into_iter().map(|stride| stride.map_or(Axis::Open, Axis::Stride)).collect());
    }
    variable.shape = match shape.filter(|shape| !matches!(shape, Value::None)) {
        Some(shape) if !is_auto(&shape) => Some(sizes(&shape)?),
        // An argument without a shape has whatever sizes it is given.
        None if variable.role == Role::Array => {
            Some(vec![None; if let Layout::Axes(axes) = &variable.layout { axes.len() } else { 1 }])
        }
        _ => None,
    };
    if variable.sizes().iter().flatten().any(|size| size.as_int().is_some_and(|size| size < 0)) {
        bail!("a size cannot be negative");
    }
    if call.or_default::<Vec<i64>>("base_indices")?.iter().any(|&index| index != 0) {
        bail!("`base_indices` other than zero are not supported");
    }
    variable.has_offset = call.arguments.keyword::<Value>("offset")?.is_some_and(|offset| offset.as_int() != Some(0));
    variable.axis_names = call.arguments.keyword::<Names>("dim_names")?.unwrap_or_default().0;
    match call.arguments.keyword::<Value>("initializer")? {
        Some(Value::Object(Object::Array(dtype, shape, values))) if variable.role == Role::Temporary => {
            let shape: Vec<_> = shape.iter().map(|&size| Some(Expr::int(size))).collect();
            if *variable.shape.get_or_insert(shape.clone()) != shape {
                bail!("the initializer does not have this shape");
            }
            (variable.dtype, variable.initializer) = (variable.dtype.or(dtype), Some(values));
        }
        Some(other) => return other.unexpected("`np.array` of literals, for a temporary"),
        None => {}
    }
    Ok(())
}

pub fn layout(tags: &[String], loc: &Loc) -> Result<Layout> {
    Layout::parse(tags, &|text| expression(&Value::text(text), loc))
}

fn assignment(call: &mut Call) -> Result<Draft> {
    let (mut draft, loc) = (Draft::new(&call.loc), call.loc.clone());
    let (assignee, value) =
        (expression(&call.required("assignee")?, &loc)?, expression(&call.required("expression")?, &loc)?);
    let Some(name) = assignee.variable().cloned() else { bail!("`{assignee}` cannot be assigned to") };
    (draft.instruction.assignees, draft.instruction.value) = (vec![assignee], value);
    match call.arguments.named("temp_var_type") {
        None | Some(Value::Bool(false)) => {}
        Some(open) if matches!(open, Value::None) || is_auto(&open) => draft.declared.push((name, None)),
        Some(dtype) => draft.declared.push((name, Some(dtype.to::<Dtype>()?))),
    }
    Ok(draft)
}

/// Reads the arguments that every kind of instruction has.
fn instruction(mut draft: Draft, call: &mut Call) -> Result<Object> {
    let (instruction, loc) = (&mut draft.instruction, call.loc.clone());
    instruction.id = call.optional("id")?.unwrap_or_default();
    draft.dependencies =
        call.arguments.keyword::<Words>("depends_on")?.unwrap_or_default().0.iter().map(|id| Match::id(id)).collect();
    instruction.has_all_dependencies = call.arguments.keyword("depends_on_is_final")?.unwrap_or(false);
    instruction.inames.extend(call.arguments.keyword::<Names>("within_inames")?.unwrap_or_default().0);
    draft.has_all_inames = call.arguments.keyword("within_inames_is_final")?.unwrap_or(false);
    let predicates = call.arguments.keyword::<Vec<Value>>("predicates")?.unwrap_or_default();
    instruction.predicates = predicates.iter().map(|own| expression(own, &loc)).collect::<Result<_>>()?;
    instruction.tags =
        call.arguments.keyword::<Vec<Text>>("tags")?.unwrap_or_default().into_iter().map(|tag| tag.text).collect();
    instruction.priority = call.or_default("priority")?;
    call.arguments.ignore(&["mem_kind"]);
    Ok(Object::Instruction(Rc::new(draft)))
}

/// Arithmetic on expressions that a script builds.
pub fn operate<'a>(operator: Operator, operands: &[Value<'a>]) -> Result<Value<'a>> {
    let head = match operator {
        Operator::Unary(UnaryOp::USub) => Head::Negate,
        Operator::Binary(Binary::Add) => Head::Binary(BinaryOp::Add),
        Operator::Binary(Binary::Sub) => Head::Binary(BinaryOp::Sub),
        Operator::Binary(Binary::Mult) => Head::Binary(BinaryOp::Mul),
        Operator::Binary(Binary::Div) => Head::Binary(BinaryOp::Div),
        Operator::Binary(Binary::FloorDiv) => Head::Binary(BinaryOp::FloorDiv),
        Operator::Binary(Binary::Mod) => Head::Binary(BinaryOp::FloorMod),
        Operator::Binary(Binary::Pow) => Head::Power,
        _ => return operator.refuse(operands),
    };
    match operands.iter().map(|operand| expression(operand, &Loc::Unknown)).collect::<Result<Vec<_>>>() {
        Ok(parts) => Ok(Value::Object(Object::Expr(Expr::new(head, parts).checked()?))),
        Err(_) => operator.refuse(operands),
    }
}
