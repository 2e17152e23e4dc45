//! Generates a TIRx function for each prepared kernel, so that both front ends share one lowering.

mod expressions;
mod guards;
mod instructions;
mod loops;
mod signature;

use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set};

use self::guards::Guarded;
use super::domains::{Decided, below};
use super::expr::{Expr, Name};
use super::grid::{Axis, Grid};
use super::kernel::{Kernel, Program, Space, Tag};
use super::order::Order;
use super::schedule::Item;
use crate::tirx::tree::{self, Attributes, BinaryOp, Function, Module, Stmt, StmtKind, TensorType, Var};
use crate::tirx::{operators, prim};

/// The functions of a prepared program.
pub fn generate(program: &Program) -> Result<Module> {
    let mut module = Module::default();
    // Each kernel comes after those that it calls, but for the entry.
    for kernel in program.kernels[1..].iter().chain(&program.kernels[..1]) {
        let function = Generator::function(program, kernel, &module)
            .map_err(|error| crate::locate(error, || kernel.loc.position()))?;
        module.functions.push((kernel.name.clone(), function));
    }
    module.is_implicit = module.functions.len() == 1;
    Ok(module)
}

/// The state of one kernel's generation. What the enclosing loops imply is passed down as a set, the context.
struct Generator<'k> {
    program: &'k Program,
    kernel: &'k Kernel,
    /// The functions that have been generated.
    module: &'k Module,
    /// The values of the parameters, and of the inames and axes that are active.
    values: BTreeMap<Name, tree::Expr>,
    /// Each array, and the axes for whose every value it has a copy.
    tensors: BTreeMap<Name, (Var, Vec<Tag>)>,
    /// The axes of the launch that is being generated.
    grid: Grid,
    /// The inames whose loops are open.
    open: BTreeSet<Name>,
    /// Where an instruction with some inames runs.
    points: BTreeMap<BTreeSet<Name>, Set>,
}

impl Generator<'_> {
    fn function(program: &Program, kernel: &Kernel, module: &Module) -> Result<Function> {
        let (order, whole) = (Order::of(&kernel.instructions)?, Grid::of(kernel, &kernel.instructions)?);
        let items = kernel.with_barriers(kernel.linearize(&order)?, &order, &whole)?;
        let (values, tensors, grid, open, points) = Default::default();
        let mut generator = Generator { program, kernel, module, values, tensors, grid, open, points };
        let (params, mut body) = (generator.parameters()?, generator.assumptions()?);
        // What several launches share outlives each, and so has a copy for each group or work item.
        let launches: Vec<_> = launches(&items).into_iter().map(|launch| generator.mentioned(launch)).collect();
        for name in kernel.temporaries() {
            let is_shared = launches.iter().filter(|names| names.contains(name)).count() > 1;
            if is_shared || whole.axes.is_empty() || kernel.variables[name].space == Some(Space::Global) {
                let owners: Vec<_> = whole.axes.iter().filter(|(tag, _)| !kernel.is_shared(name, **tag)).collect();
                body.push(generator.allocate(name, &owners, "global")?);
            }
        }
        let code = if whole.axes.is_empty() {
            generator.block(&items, &kernel.assumptions)
        } else {
            generator.host(&items, &kernel.assumptions)
        };
        body.push(generator.merge(code?)?);
        let (ret_type, attrs) = (tree::Type::NOTHING, generator.attributes(&order)?);
        Ok(Function { params, ret_type, body: Stmt::sequence(body)?, attrs, loc: kernel.loc.clone() })
    }

    /// The variables that some items use.
    fn mentioned(&self, items: &[Item]) -> BTreeSet<Name> {
        let instructions = Item::instructions(items).into_iter().map(|own| &self.kernel.instructions[own]);
        let bounds = |own: &super::kernel::Instruction| {
            own.inames.iter().flat_map(|iname| self.kernel.parents(iname)).collect::<Vec<_>>()
        };
        instructions.flat_map(|own| own.expressions().flat_map(Expr::names).chain(bounds(own))).collect()
    }

    /// Items outside any launch. Each run of them between global barriers is a launch.
    fn host(&mut self, items: &[Item], context: &Set) -> Result<Vec<Guarded>> {
        let mut code = Vec::new();
        for run in runs(items) {
            match run {
                [Item::Barrier(Space::Global, _)] => {}
                [item @ Item::Loop(iname, body)] if item.has_barrier(Space::Global) => {
                    code.extend(self.sequential(iname, body, context, &mut |this, context| this.host(body, context))?);
                }
                _ => code.push(self.launch(run, context)?.into()),
            }
        }
        Ok(code)
    }

    fn launch(&mut self, items: &[Item], context: &Set) -> Result<Stmt> {
        let (kernel, instructions) = (self.kernel, Item::instructions(items));
        self.grid = Grid::of(kernel, instructions.iter().map(|&own| &kernel.instructions[own]))?;
        for own in instructions.iter().map(|&own| &kernel.instructions[own]).filter(|own| !own.is_derived) {
            if let Some((tag, axis)) =
                self.grid.axes.iter().find(|(tag, _)| kernel.tagged(own, |own| own == **tag).is_empty())
            {
                let hint = String::from("`add_inames_for_unused_hw_axes` runs it on every group and work item");
                let message =
                    format_args!("`{}` is within no iname that is tagged `{tag}`, as `{}` is", own.id, axis.name);
                return own.error(message).map_err(|error| error.hint(hint));
            }
        }
        let mut axes: Vec<_> = self.grid.axes.keys().rev().copied().collect();
        axes.sort_by_key(|tag| matches!(tag, Tag::Local(_)));
        let launch = self.threads(&axes, items, context);
        self.grid = Grid::default();
        launch
    }

    /// Launches some axes, the first outermost. Local memory is allocated inside the groups, and private memory inside all.
    fn threads(&mut self, axes: &[Tag], items: &[Item], context: &Set) -> Result<Stmt> {
        let (outer, mut body) = (self.tensors.clone(), Vec::new());
        for name in self.mentioned(items) {
            let Some(variable) = self
                .kernel
                .variables
                .get(&name)
                .filter(|_| !self.tensors.contains_key(&name) && !self.values.contains_key(&name))
            else {
                continue;
            };
            match (variable.space, axes.first()) {
                (Some(Space::Local), Some(Tag::Local(_))) => body.push(self.allocate(&name, &[], "shared")?),
                (_, None) => body.push(self.allocate(&name, &[], "local")?),
                _ => {}
            }
        }
        body.push(match axes.split_first() {
            Some((&tag, inner)) => {
                self.axis(tag, items, context, &mut |this, context| this.threads(inner, items, context))?
            }
            None => self.block(items, context).and_then(|code| self.merge(code))?,
        });
        self.tensors = outer;
        Stmt::sequence(body)
    }

    fn axis(
        &mut self,
        tag: Tag,
        items: &[Item],
        context: &Set,
        body: &mut dyn FnMut(&mut Self, &Set) -> Result<Stmt>,
    ) -> Result<Stmt> {
        let (axis, loc) = (&self.grid.axes[&tag], self.loc(items));
        let (name, extent) = (axis.name.clone(), self.length(axis)?);
        let (mut slabs, mut inside) =
            (vec![Set::universe()], Set::of([Condition::NonNegative(Affine::variable(&name))]));
        if let [length] = &axis.lengths[..] {
            inside = below(&name, length.clone());
            // The work items of a group must all take one way to a barrier.
            if let Some(&counts) = self.kernel.slabs.get(&name).filter(|_| matches!(tag, Tag::Group(_))) {
                slabs = loops::slabs(&name, &Affine::default(), &(length.clone() - 1), counts);
            }
        }
        let (var, context) = (Var::new(&name, self.kernel.index_dtype), context.intersect(&inside).decided()?);
        self.values.insert(name.clone(), var.expr());
        for (iname, value) in self.grid.inames.iter().filter(|(_, value)| value.uses(&name)) {
            self.values.insert(iname.clone(), self.index(&Expr::from(value))?);
        }
        let mut parts = Vec::new();
        for slab in slabs {
            let part = body(self, &context.intersect(&slab).decided()?)?;
            parts.push(Stmt::when(self.condition(&Expr::from(&slab.gist(&context).decided()?))?, part, loc.clone())?);
        }
        let (Tag::Group(number) | Tag::Local(number)) = tag else { unreachable!("a grid has only hardware axes") };
        let letter = ["x", "y", "z"].get(usize::from(number)).map_or(number.to_string(), |own| own.to_string());
        let thread = format!("{}.{letter}", if tag == Tag::Group(number) { "blockIdx" } else { "threadIdx" });
        let (op, args, attrs) =
            (operators::LAUNCH_THREAD.expr(), vec![prim::string(&thread), extent], Attributes::default());
        Stmt::new(
            StmtKind::Region {
                op,
                attrs,
                args,
                body_params: vec![var],
                body: Stmt::sequence(parts)?,
                result_vars: Vec::new(),
            },
            loc,
        )
    }

    fn length(&self, axis: &Axis) -> Result<tree::Expr> {
        let lengths = axis.lengths.iter().map(Expr::from).reduce(|one, other| one.binary(BinaryOp::Max, other));
        self.index(&lengths.unwrap_or(Expr::int(0)))
    }

    /// Allocates a temporary, with a copy for each value of some axes.
    fn allocate(&mut self, name: &Name, owners: &[(&Tag, &Axis)], scope: &str) -> Result<Stmt> {
        let (variable, loc) = (&self.kernel.variables[name], &self.kernel.loc);
        let size = |size: &Option<Expr>| {
            size.as_ref().map_or_else(|| crate::bail!("the shape of `{name}` is not known"), |size| self.index(size))
        };
        let sizes = owners.iter().map(|(_, axis)| self.length(axis)).chain(variable.sizes().iter().map(size));
        let shape = sizes.map(|size| prim::max(size?, prim::index(0))).collect::<Result<Vec<_>>>()?;
        let mut ty = TensorType::new(shape, self.dtype(name), scope);
        if let Some(strides) = variable
            .strides()
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .filter(|_| owners.is_empty() && !variable.is_row_major())
        {
            let strides = strides.iter().map(|stride| self.index(stride)).collect::<Result<Vec<_>>>()?;
            ty.layout = Some(tree::Layout::strided(ty.shape.iter().cloned().zip(strides), None));
        }
        let tensor = Var::new(name, ty);
        self.tensors.insert(name.clone(), (tensor.clone(), owners.iter().map(|(tag, _)| **tag).collect()));
        let mut statements = vec![Stmt::allocation(&tensor, loc)?];
        let dense = super::variable::Variable { layout: super::variable::Layout::RowMajor, ..variable.clone() };
        for (place, value) in (0..).zip(variable.initializer.iter().flat_map(|values| values.iter())) {
            let element =
                Expr::element(name, dense.subscripts_at(name, &Expr::int(place))?.into_iter().map(Expr::simplified));
            statements.push(self.store(&element, self.value(value, Some(self.dtype(name)))?, loc)?);
        }
        Stmt::sequence(statements)
    }

    fn dtype(&self, name: &str) -> tree::Dtype {
        self.kernel.variables.get(name).and_then(|variable| variable.dtype).unwrap_or(self.kernel.index_dtype)
    }

    /// The place of the first instruction of some items.
    fn loc(&self, items: &[Item]) -> tree::Loc {
        Item::instructions(items).first().map_or(&self.kernel.loc, |&own| &self.kernel.instructions[own].loc).clone()
    }
}

/// The runs of items without a global barrier, and each of the others by itself.
fn runs(items: &[Item]) -> impl Iterator<Item = &[Item]> {
    items.chunk_by(|one, other| !one.has_barrier(Space::Global) && !other.has_barrier(Space::Global))
}

fn launches(items: &[Item]) -> Vec<&[Item]> {
    let inside = runs(items).flat_map(|run| match run {
        [item @ Item::Loop(_, body)] if item.has_barrier(Space::Global) => launches(body),
        _ => vec![run],
    });
    inside.collect()
}
