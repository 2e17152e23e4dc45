//! Functions and modules.

use std::rc::Rc;

use terrace_ir::Result;

use super::{Any, Attributes, Child, Expr, ExprKind, Field, Loc, Stmt, Type, Var};

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// What it takes. A variable in a tensor's shape gets its value from the argument.
    pub params: Vec<Var>,
    /// What it gives.
    pub ret_type: Type,
    /// Its statements.
    pub body: Stmt,
    /// It is public if these have a [`Function::SYMBOL`].
    pub attrs: Attributes,
    /// Where it was written.
    pub loc: Loc,
}

/// Functions by name.
#[derive(Clone, Default, Debug)]
pub struct Module {
    /// The functions.
    pub functions: Vec<(Rc<str>, Function)>,
    /// Its attributes.
    pub attrs: Attributes,
    /// Whether it stands for one function that was written outside any module.
    pub is_implicit: bool,
}

impl Function {
    /// Its type key.
    pub const KEY: &str = "tirx.Function";
    /// The attribute that holds the name by which it is called from outside.
    pub const SYMBOL: &str = "global_symbol";
    /// Marks a function whose `min` and `max` of floats are a comparison and a choice, as they are up to TVM 0.27.
    /// Otherwise a NaN on either side gives a NaN.
    pub const COMPARES: &str = "terrace.min_max_by_comparison";

    /// Its type.
    pub fn ty(&self) -> Type {
        Type::Function(self.params.iter().map(|param| param.ty().clone()).collect(), Rc::new(self.ret_type.clone()))
    }

    /// The expression that calls refer to it by.
    pub fn global(&self, name: &str) -> Expr {
        Expr::trusted(ExprKind::Global { name_hint: name.into() }, self.ty())
    }

    /// Its name outside, if it is public.
    pub fn symbol(&self) -> Option<&str> {
        match self.attrs.get(Self::SYMBOL)? {
            Any::Text(name) => Some(name),
            Any::Expr(name) => name.as_str(),
            _ => None,
        }
    }

    /// The variables in its parameters' types that are not parameters themselves.
    pub fn size_variables(&self) -> Vec<Var> {
        let mut found = Vec::new();
        for param in &self.params {
            param.ty().children(&mut |child: Child| {
                child.for_each_expr(&mut |expr| {
                    found.extend(expr.as_var().filter(|var| !found.contains(var) && !self.params.contains(var)))
                });
            });
        }
        found
    }
}

impl Module {
    /// Its type key.
    pub const KEY: &str = "ir.IRModule";

    /// The function with this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|(own, _)| **own == *name).map(|(_, function)| function)
    }

    /// The module with each function replaced.
    ///
    /// # Errors
    /// The first that `change` gives.
    pub fn map_functions(&self, mut change: impl FnMut(&Function) -> Result<Function>) -> Result<Self> {
        let changed = self.functions.iter().map(|(name, function)| {
            Ok((name.clone(), change(function).map_err(|error| crate::locate(error, || function.loc.position()))?))
        });
        Ok(Self { functions: changed.collect::<Result<_>>()?, attrs: self.attrs.clone(), ..*self })
    }
}

impl From<Function> for Module {
    fn from(function: Function) -> Self {
        let name = function.symbol().unwrap_or("main").into();
        Self { functions: vec![(name, function)], attrs: Attributes::default(), is_implicit: true }
    }
}

impl Field for Function {
    fn reflect(&self) -> Any {
        let Self { params, ret_type, body, attrs, loc } = self;
        let values =
            [loc.reflect(), self.ty().reflect(), attrs.reflect(), params.reflect(), ret_type.reflect(), body.reflect()];
        Any::record(Self::KEY, ["loc", "ty", "attrs", "params", "ret_type", "body"].into_iter().zip(values))
    }

    fn restore(any: &Any) -> Result<Self> {
        let Any::Record(Self::KEY, fields) = any else { return any.unexpected("a function") };
        let ret_type = Some(fields.get("ret_type")?).filter(|ty| !matches!(ty, Type::Missing)).unwrap_or(Type::NOTHING);
        Ok(Self {
            params: fields.get("params")?,
            ret_type,
            body: fields.get("body")?,
            attrs: fields.get("attrs")?,
            loc: fields.get("loc")?,
        })
    }
}

/// A module that stands for one function is reflected as that function.
impl Field for Module {
    fn reflect(&self) -> Any {
        if let (true, [(_, function)]) = (self.is_implicit, &self.functions[..]) {
            return function.reflect();
        }
        let globals =
            || self.functions.iter().map(|(name, function)| (name, function.global(name).reflect(), function));
        let functions = Any::Map(globals().map(|(_, global, function)| (global, function.reflect())).collect());
        let names = Any::Map(globals().map(|(name, global, _)| (name.reflect(), global)).collect());
        let values = [functions, names, self.attrs.reflect(), Any::Map(Rc::new([]))];
        Any::record(Self::KEY, ["functions", "global_var_map_", "attrs", "global_infos"].into_iter().zip(values))
    }

    fn restore(any: &Any) -> Result<Self> {
        let fields = match any {
            Any::Record(Function::KEY, _) => return Function::restore(any).map(Self::from),
            Any::Record(Self::KEY, fields) => fields,
            _ => return any.unexpected("a function or a module"),
        };
        let entry = |(global, function): &(Any, Any)| match Expr::restore(global)?.kind() {
            ExprKind::Global { name_hint } => Ok((name_hint.clone(), Function::restore(function)?)),
            _ => global.unexpected("the name of a function"),
        };
        let functions = match fields.get("functions")? {
            Any::Map(entries) => entries.iter().map(entry).collect::<Result<_>>()?,
            other => return other.unexpected("a map of functions"),
        };
        Ok(Self { functions, attrs: fields.get("attrs")?, is_implicit: false })
    }
}
