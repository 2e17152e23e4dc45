//! Calls of registered operators, under TIRx's names for them or TVM 0.27's.

use terrace_ir::{Diagnostic, Result, did_you_mean};

use super::expressions::BINARY;
use super::objects::{Object, expr};
use super::{Arguments, Reader, Value};
use crate::bail;
use crate::python::Text;
use crate::tirx::operators::{self, Operator, Typing};
use crate::tirx::prim;
use crate::tirx::tree::{Attributes, Dtype, Expr, ExprKind, Type};

/// What TVM 0.27 calls some operators.
const OLDER_NAMES: [(&str, &Operator); 6] = [
    ("dp4a", &operators::DP4A),
    ("tvm_storage_sync", &operators::STORAGE_SYNC),
    ("tvm_thread_invariant", &operators::THREAD_INVARIANT),
    ("vectorlow", &operators::VECTOR_LOW),
    ("vectorhigh", &operators::VECTOR_HIGH),
    ("vectorcombine", &operators::VECTOR_COMBINE),
];

const SUPPORTED: &str = "there are the functions of `prim`, loops, blocks, tensors and their views, and threads with their \
                         barriers and reductions; there are no calls of outside code, and no warps or tensor cores";

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &mut Arguments<'a, 'r>) -> Result<Value<'a, 'r>> {
        match name {
            "comm_reducer" => self.reducer(arguments),
            "tvm_thread_allreduce" => self.thread_allreduce(arguments).map(expr),
            "tvm_access_ptr" => {
                let (dtype, data) = (arguments.required("ptype")?, arguments.required("data")?);
                let offset = arguments.required("offset")?;
                arguments.clear();
                advanced(data, dtype, offset).map(expr)
            }
            "call_intrin" => {
                let ty = leading_type(arguments)?;
                let name: Text = arguments.required("func_name")?;
                let operator = self.operator(name.split_once('.').map_or(&name, |(_, short)| short))?;
                self.call_operator(operator, ty, arguments)
            }
            _ => {
                let operator = self.operator(name.trim_start_matches("prim."))?;
                let ty = if let Typing::Region(_) = operator.typing { None } else { leading_type(arguments)? };
                self.call_operator(operator, ty, arguments)
            }
        }
    }

    fn operator(&self, name: &str) -> Result<&'static Operator> {
        let known = || self.library.operators.operators();
        let older = || OLDER_NAMES.into_iter().find(|(own, _)| *own == name).map(|(_, operator)| operator);
        known().find(|operator| operator.short_name() == name).or_else(older).ok_or_else(|| {
            let hint = did_you_mean(name, known().map(Operator::short_name).chain(BINARY.map(|(name, _)| name)));
            Diagnostic::error(format_args!("`T.{name}` is not supported: {SUPPORTED}")).hint(hint)
        })
    }

    fn call_operator(
        &mut self,
        operator: &'static Operator,
        ty: Option<Type>,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Value<'a, 'r>> {
        if let Typing::Region(_) = operator.typing {
            return self.region(operator, arguments).map(|frame| Value::Object(Object::Frame(frame)));
        }
        let ty = ty.or(arguments.keyword("ty")?).or(arguments.keyword("dtype")?);
        let is_allocation = operator.name == operators::ALLOC_TENSOR.name;
        let attrs = arguments.keyword("attrs")?.or(arguments.keyword("annotations")?);
        let attrs = attrs.or(is_allocation.then(Attributes::default));
        let (mut args, ty_args) = (arguments.rest()?, arguments.keyword("ty_args")?.unwrap_or_default());
        if operator.name == operators::DP4A.name && args.len() == 2 {
            args.push(prim::index(0));
        }
        let call =
            Expr::new(ExprKind::Call { op: operator.expr(), args, attrs, ty_args }, ty.unwrap_or(Type::Missing))?;
        Ok(expr(if is_allocation { self.bind("", call, self.call_range)?.expr() } else { call }))
    }

    /// `T.comm_reducer`, as a lambda and then its identities.
    fn reducer(&mut self, arguments: &mut Arguments<'a, 'r>) -> Result<Value<'a, 'r>> {
        let (combine, identities): (_, Vec<Expr>) = (arguments.required("combiner")?, arguments.required("identity")?);
        let types = identities.iter().chain(&identities).map(|identity| identity.ty().clone()).collect();
        Value::tuple([self.lambda(types, &combine)?].into_iter().chain(identities).map(expr))
    }

    /// TVM 0.27 gives the number of values, the values, a condition, their destinations and the threads, all in a row.
    fn thread_allreduce(&mut self, arguments: &mut Arguments<'a, 'r>) -> Result<Expr> {
        let Some([combine, identities @ ..]) = self.unfinished()?.reducer.as_deref() else {
            bail!("this belongs under `T.attr(T.comm_reducer(…), \"reduce_scope\", …)`")
        };
        let mut rest = arguments.rest::<Expr>()?.into_iter().skip(1);
        let mut group = |count| match rest.by_ref().take(count).collect::<Vec<_>>() {
            mut fields if fields.len() == 1 => Ok(fields.remove(0)),
            fields => Expr::new(ExprKind::Tuple { fields }, Type::Missing),
        };
        let count = identities.len();
        let identities = Expr::new(ExprKind::Tuple { fields: identities.to_vec() }, Type::Missing)?;
        let args = [combine.clone(), identities, group(count)?, group(1)?, group(count)?, group(usize::MAX)?];
        prim::call(&operators::THREAD_ALLREDUCE, args)
    }
}

/// TVM 0.27 gives the type of some calls before their arguments.
fn leading_type(arguments: &mut Arguments) -> Result<Option<Type>> {
    let is_type = matches!(arguments.positional.front(), Some(first @ Value::Text(_)) if first.to::<Type>().is_ok());
    if is_type { arguments.optional("ty") } else { Ok(None) }
}

/// A pointer that is some elements further on.
pub(super) fn advanced(pointer: Expr, dtype: Dtype, count: Expr) -> Result<Expr> {
    let bytes = prim::mul(count, prim::index((dtype.bits() * dtype.lanes).div_ceil(8).into()))?;
    prim::call(&operators::HANDLE_ADD_BYTE_OFFSET, [pointer, bytes])
}
