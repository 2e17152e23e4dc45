//! The operators that calls and regions name, each with its type rule and its meaning.

use std::rc::Rc;

use terrace_ir::{Diagnostic, HashMap, Result, counted, did_you_mean};

use super::prim;
use super::tree::{Any, Dtype, Expr, ExprKind, Type};
use super::typing::Masked;
use crate::bail;

/// An operator.
#[derive(Debug)]
pub struct Operator {
    /// Its name with its namespace, such as `prim.exp`. A script writes that as `T.exp`.
    pub name: &'static str,
    /// How many arguments it takes, unless that varies.
    pub arity: Option<usize>,
    /// What type a call of it has.
    pub typing: Typing,
    /// Whether a call has no effect, and depends only on its arguments.
    pub is_pure: bool,
    /// What a call does.
    pub meaning: Meaning,
}

/// How the type of a call follows from its arguments.
#[derive(Clone, Copy, Debug)]
pub enum Typing {
    /// That of the first.
    First,
    /// That of the first; all are numbers.
    Number,
    /// That of the first, which is a float or is complex.
    Floats,
    /// The same, but for a complex number that of its parts.
    Real,
    /// That of the first, which is an integer.
    Integer,
    /// An `int32` for each lane of an integer.
    Count,
    /// A Boolean for each lane.
    Test,
    /// That of the two after a condition.
    Choice,
    /// Always this.
    Fixed(Dtype),
    /// What the caller says.
    Given,
    /// The tensor type that the call has as its type argument.
    Tensor,
    /// A pointer into the tensor that the first names or reads.
    Address,
    /// What a function gives.
    Custom(fn(&[Expr]) -> Result<Type>),
    /// It is not called, but takes a body with this many parameters.
    Region(usize),
}

/// What an operator does.
#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// The operation of the `math` dialect with this name, or of `complex`, on arguments of the first's type.
    Math(&'static str),
    /// An operation with this full name, likewise.
    Operation(&'static str),
    /// The expression that a function builds from the arguments.
    Expansion(fn(&[Expr]) -> Result<Expr>),
    /// Nothing: a call is a hint, and a region only runs its body.
    Nothing,
    /// Something that the lowering has code for.
    Special,
}

impl Operator {
    /// Its name without its namespace.
    pub fn short_name(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(_, name)| name)
    }

    /// It as the callee of a call.
    pub fn expr(&'static self) -> Expr {
        Expr::trusted(ExprKind::Op { name: self }, Type::Missing)
    }

    pub(super) fn check_count(&self, count: usize) -> Result {
        match self.arity {
            Some(arity) if arity != count => {
                bail!("`T.{}` takes {}, not {count}", self.short_name(), counted(arity, "argument"))
            }
            _ => Ok(()),
        }
    }
}

macro_rules! operators {
    ($($is_pure:literal { $($constant:ident = $name:literal $arity:tt $typing:expr, $meaning:expr;)* })*) => {
        $($(#[doc = concat!("`", $name, "`.")]
        pub static $constant: Operator = {
            #[allow(unused_imports, reason = "each entry uses a few")]
            use {Meaning::*, Typing::*, super::expansions::*};
            Operator { name: $name, arity: operators!(@ $arity), typing: $typing, is_pure: $is_pure, meaning: $meaning }
        };)*)*

        static STANDARD: &[&Operator] = &[$($(&$constant),*),*];
    };
    (@ _) => { None };
    (@ $count:literal) => { Some($count) };
}

operators! {
    true {
        ACOS = "prim.acos" 1 Floats, Math("acos");
        ACOSH = "prim.acosh" 1 Floats, Math("acosh");
        ASIN = "prim.asin" 1 Floats, Math("asin");
        ASINH = "prim.asinh" 1 Floats, Math("asinh");
        ATAN = "prim.atan" 1 Floats, Math("atan");
        ATAN2 = "prim.atan2" 2 Floats, Math("atan2");
        ATANH = "prim.atanh" 1 Floats, Math("atanh");
        CEIL = "prim.ceil" 1 Number, Math("ceil");
        CLZ = "prim.clz" 1 Count, Math("ctlz");
        COPYSIGN = "prim.copysign" 2 Floats, Math("copysign");
        COS = "prim.cos" 1 Floats, Math("cos");
        COSH = "prim.cosh" 1 Floats, Math("cosh");
        ERF = "prim.erf" 1 Floats, Math("erf");
        EXP = "prim.exp" 1 Floats, Math("exp");
        EXP2 = "prim.exp2" 1 Floats, Math("exp2");
        EXP10 = "prim.exp10" 1 Floats, Expansion(exp10);
        FABS = "prim.fabs" 1 Real, Math("absf");
        FLOOR = "prim.floor" 1 Number, Math("floor");
        FMA = "prim.fma" 3 Floats, Math("fma");
        FMOD = "prim.fmod" 2 Floats, Operation("arith.remf");
        HYPOT = "prim.hypot" 2 Floats, Expansion(hypot);
        IF_THEN_ELSE = "prim.if_then_else" 3 Choice, Special;
        ISNAN = "prim.isnan" 1 Test, Special;
        LDEXP = "prim.ldexp" 2 Floats, Expansion(ldexp);
        LIKELY = "prim.likely" 1 First, Expansion(identity);
        LOG = "prim.log" 1 Floats, Math("log");
        LOG1P = "prim.log1p" 1 Floats, Math("log1p");
        LOG2 = "prim.log2" 1 Floats, Math("log2");
        LOG10 = "prim.log10" 1 Floats, Math("log10");
        NEARBYINT = "prim.nearbyint" 1 Number, Math("roundeven");
        NEXTAFTER = "prim.nextafter" 2 Floats, Expansion(nextafter);
        POPCOUNT = "prim.popcount" 1 Integer, Math("ctpop");
        POW = "prim.pow" 2 Floats, Math("powf");
        ROUND = "prim.round" 1 Number, Math("roundeven");
        RSQRT = "prim.rsqrt" 1 Floats, Math("rsqrt");
        SIGMOID = "prim.sigmoid" 1 Floats, Expansion(sigmoid);
        SIN = "prim.sin" 1 Floats, Math("sin");
        SINH = "prim.sinh" 1 Floats, Math("sinh");
        SQRT = "prim.sqrt" 1 Floats, Math("sqrt");
        TAN = "prim.tan" 1 Floats, Math("tan");
        TANH = "prim.tanh" 1 Floats, Math("tanh");
        TRUNC = "prim.trunc" 1 Number, Math("trunc");
        // Vectors have 128 bits on every engine.
        VSCALE = "prim.vscale" 0 Fixed(Dtype::INT32), Expansion(|_| Ok(prim::index(1)));

        ADDRESS_OF = "tirx.address_of" 1 Address, Special;
        DECL_TENSOR = "tirx.decl_tensor" 1 Tensor, Special;
        DP4A = "tirx.gpu_dp4a" 3 Fixed(Dtype::INT32), Expansion(dp4a);
        HANDLE_ADD_BYTE_OFFSET = "tirx.handle_add_byte_offset" 2 First, Special;
        IGNORE_LOOP_PARTITION = "tirx.ignore_loop_partition" 1 First, Expansion(identity);
        // A host passes memory for every pointer.
        ISNULLPTR = "tirx.isnullptr" 1 Fixed(Dtype::BOOL), Expansion(|_| Ok(prim::boolean(false)));
        PTR_BYTE_OFFSET = "tirx.ptr_byte_offset" 2 Given, Special;
        REINTERPRET = "tirx.reinterpret" 1 Given, Special;
        TENSOR_DATA_PTR = "tirx.tensor_data_ptr" 1 Address, Special;
        UNDEF = "tirx.undef" 0 Fixed(Dtype::INT32), Expansion(|_| Ok(prim::index(0)));
        THREAD_INVARIANT = "tirx.gpu_thread_invariant" 1 First, Expansion(identity);
        VECTOR_COMBINE = "tirx.vector_combine" 2 Custom(|args| type_of(vector_combine(args))), Expansion(vector_combine);
        VECTOR_HIGH = "tirx.vector_high" 1 Custom(|args| type_of(vector_high(args))), Expansion(vector_high);
        VECTOR_LOW = "tirx.vector_low" 1 Custom(|args| type_of(vector_low(args))), Expansion(vector_low);

        CBRT = "terrace.cbrt" 1 Floats, Math("cbrt");
        COMPLEX = "terrace.complex" 2 Given, Special;
        CONJ = "terrace.conj" 1 Floats, Math("conj");
        ERFC = "terrace.erfc" 1 Floats, Math("erfc");
        EXPM1 = "terrace.expm1" 1 Floats, Math("expm1");
        FMAX = "terrace.fmax" 2 Floats, Operation("arith.maxnumf");
        FMIN = "terrace.fmin" 2 Floats, Operation("arith.minnumf");
        IMAG = "terrace.imag" 1 Real, Math("im");
        IPOW = "terrace.ipow" 2 Integer, Math("ipowi");
        NEGATE = "terrace.negate" 1 Floats, Operation("arith.negf");
        REAL = "terrace.real" 1 Real, Math("re");
        REASSOCIABLE = "terrace.reassociable" 1 First, Special;
        ROUND_AWAY = "terrace.round_away" 1 Floats, Math("round");
    }
    false {
        ALLOC_TENSOR = "tirx.alloc_tensor" 0 Tensor, Special;
        ASSUME = "prim.assume" 1 Fixed(Dtype::BOOL), Nothing;
        ASSUME_ALIGNED = "tirx.assume_aligned" _ Fixed(Dtype::VOID), Nothing;
        ASSUME_ALWAYS = "tirx.assume_always" 1 Fixed(Dtype::VOID), Nothing;
        ATOMIC_ADD = "tirx.atomic_add" 2 Custom(|args| Ok(args[1].ty().clone())), Special;
        ATOMIC_UPDATE = "terrace.atomic_update" 2 Fixed(Dtype::VOID), Special;
        CPU_PARALLEL_BARRIER = "tirx.cpu_parallel_barrier" 0 Fixed(Dtype::VOID), Nothing;
        MASKED_LOAD = "tirx.masked_load" _ Custom(|args| Ok(Masked::of(args, 1)?.dtype.into())), Expansion(masked_load);
        MASKED_STORE = "tirx.masked_store" _ Custom(|args| Masked::of(args, 2).map(|_| Dtype::VOID.into())), Special;
        PREFETCH = "tirx.prefetch" _ Fixed(Dtype::VOID), Nothing;
        STORAGE_SYNC = "tirx.gpu_storage_sync" 1 Fixed(Dtype::VOID), Nothing;
        THREAD_ALLREDUCE = "tirx.gpu_thread_allreduce" 6 Fixed(Dtype::VOID), Special;

        COMPUTE_SCOPE = "tirx.compute_scope" 1 Region(0), Nothing;
        DEVICE_CONTEXT = "tirx.device_context" 2 Region(0), Nothing;
        DEVICE_ENTRY = "tirx.device_entry" 0 Region(0), Nothing;
        DEVICE_SCOPE = "tirx.device_scope" 0 Region(0), Nothing;
        LAUNCH_THREAD = "tirx.launch_thread" 2 Region(1), Special;
        PARALLEL_LAUNCH = "tirx.parallel_launch" 0 Region(0), Nothing;
    }
}

fn type_of(expansion: Result<Expr>) -> Result<Type> {
    expansion.map(|expr| expr.ty().clone())
}

/// The operators that scripts and JSON may name, and attributes of them.
#[derive(Clone, Default)]
pub struct Registry {
    added: Vec<&'static Operator>,
    /// By the attribute's name, and then the operator's.
    attributes: HashMap<Rc<str>, HashMap<&'static str, Any>>,
}

impl Registry {
    /// TIRx's own operators.
    pub fn standard() -> Self {
        Self::default()
    }

    /// Adds an operator, which hides any other of its name.
    pub fn register(&mut self, operator: &'static Operator) {
        self.added.push(operator);
    }

    /// Every operator, the latest first.
    pub fn operators(&self) -> impl Iterator<Item = &'static Operator> {
        self.added.iter().rev().chain(STANDARD).copied()
    }

    /// The operator with this full name.
    ///
    /// # Errors
    /// If there is none.
    pub fn get(&self, name: &str) -> Result<&'static Operator> {
        self.operators().find(|operator| operator.name == name).ok_or_else(|| {
            let hint = did_you_mean(name, self.operators().map(|operator| operator.name));
            Diagnostic::error(format_args!("the operator `{name}` is not supported")).hint(hint)
        })
    }

    /// Gives an operator an attribute.
    pub fn set_attribute(&mut self, operator: &'static Operator, name: &str, value: Any) {
        self.attributes.entry(name.into()).or_default().insert(operator.name, value);
    }

    /// An attribute of an operator.
    pub fn attribute(&self, operator: &Operator, name: &str) -> Option<&Any> {
        self.attributes.get(name)?.get(operator.name)
    }

    /// Every operator that has an attribute, with its value.
    pub fn attribute_map<'r>(&'r self, name: &'r str) -> impl Iterator<Item = (&'static Operator, &'r Any)> {
        self.operators().filter_map(move |operator| Some((operator, self.attribute(operator, name)?)))
    }
}
