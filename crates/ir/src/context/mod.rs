//! The context: the dialects in use, and the one copy of every type, attribute and name.

mod interner;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use self::interner::Interner;
use crate::declare::{Declaration, Dialect, OperationInfo, Syntax, UNREGISTERED};
use crate::handle::handle;
use crate::{Attribute, AttributeKind, HashMap, Type, TypeKind, builtin};

handle! {
    /// A uniqued string, such as the name of an attribute or of a file.
    Identifier
}

impl Identifier {
    /// The text.
    #[inline]
    pub fn as_str(self, ctx: &Context) -> &str {
        ctx.identifiers.get(self.index())
    }
}

/// Owns everything immutable that IR refers to. It only grows, and threads may share it.
pub struct Context {
    /// Whether operations, types and attributes of unknown dialects are accepted.
    pub allow_unregistered_dialects: bool,
    /// Whether a `loc(…)` in a text is taken. If not, its operation keeps its place in that text, which may be
    /// of more use in a message.
    pub takes_location: fn(&Context, crate::Location) -> bool,
    dialects: Vec<&'static Dialect>,
    /// An operation's tables are resolved when it is first used, so a new context costs little.
    operations: Vec<(&'static Declaration, OnceLock<OperationInfo>)>,
    operations_by_name: HashMap<&'static str, usize>,
    operations_by_address: HashMap<usize, usize>,
    unregistered: Interner<OperationInfo>,
    identifiers: Interner<Box<str>>,
    types: Interner<TypeKind>,
    attributes: Interner<AttributeKind>,
    distinct_count: AtomicU32,
}

impl Context {
    /// A context that knows `builtin` and the given dialects.
    pub fn new(dialects: &[&'static Dialect]) -> Self {
        let dialects: Vec<_> = [&builtin::DIALECT].into_iter().chain(dialects.iter().copied()).collect();
        let declarations: Vec<_> = dialects.iter().flat_map(|dialect| dialect.declarations()).collect();
        let ctx = Self {
            allow_unregistered_dialects: false,
            takes_location: |_, _| true,
            dialects,
            operations_by_name: declarations.iter().map(|declaration| declaration.name).zip(0..).collect(),
            operations_by_address: declarations.iter().map(|declaration| declaration.address()).zip(0..).collect(),
            operations: declarations.into_iter().map(|declaration| (declaration, OnceLock::new())).collect(),
            unregistered: Interner::default(),
            identifiers: Interner::default(),
            types: Interner::default(),
            attributes: Interner::default(),
            distinct_count: AtomicU32::new(0),
        };
        for (ty, kind) in Type::PREDEFINED {
            assert_eq!(ctx.ty(kind), ty);
        }
        assert_eq!(ctx.attribute(AttributeKind::Unit), Attribute::UNIT);
        ctx
    }

    /// The dialects that this context knows.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// The dialect that a dotted name such as `arith.addi` belongs to.
    pub fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        self.dialect(name.split_once('.')?.0)
    }

    /// The declaration of every known operation.
    pub fn declarations(&self) -> impl Iterator<Item = &'static Declaration> {
        self.operations.iter().map(|&(declaration, _)| declaration)
    }

    /// The known operation called `name`.
    pub fn lookup_operation(&self, name: &str) -> Option<&OperationInfo> {
        self.operations_by_name.get(name).map(|&index| self.resolve(index))
    }

    /// The operation called `name`, which is unregistered if no dialect declares it.
    pub fn operation_named(&self, name: &str) -> &OperationInfo {
        self.lookup_operation(name).unwrap_or_else(|| {
            let make = |name: &str| OperationInfo::new(self, name, &UNREGISTERED);
            self.unregistered.get(self.unregistered.intern::<_, str>(name, make))
        })
    }

    /// The operation that `declaration` declares.
    ///
    /// # Panics
    /// If its dialect is not in this context.
    #[inline]
    pub fn operation(&self, declaration: &'static Declaration) -> &OperationInfo {
        match self.operations_by_address.get(&declaration.address()) {
            Some(&index) => self.resolve(index),
            None => panic!("the dialect of `{}` is not in this context", declaration.name),
        }
    }

    /// The one identifier for `text`.
    pub fn identifier(&self, text: &str) -> Identifier {
        Identifier::at(self.identifiers.intern::<_, str>(text, Box::from))
    }

    /// The one type of this description.
    pub fn ty(&self, kind: TypeKind) -> Type {
        Type::at(self.types.intern::<_, TypeKind>(kind, |kind| kind))
    }

    /// The one attribute of this description.
    pub fn attribute(&self, kind: AttributeKind) -> Attribute {
        Attribute::at(self.attributes.intern::<_, AttributeKind>(kind, |kind| kind))
    }

    /// An attribute that refers to `referenced` and equals no other.
    pub fn distinct_attribute(&self, referenced: Attribute) -> Attribute {
        let id = self.distinct_count.fetch_add(1, Ordering::Relaxed);
        self.attribute(AttributeKind::Distinct { id, referenced })
    }

    pub(crate) fn type_syntax(&self, name: &str) -> Option<&'static Syntax<Type>> {
        self.dialect_of(name)?.types.iter().find(|syntax| syntax.name == name)
    }

    pub(crate) fn attribute_syntax(&self, name: &str) -> Option<&'static Syntax<Attribute>> {
        self.dialect_of(name)?.attributes.iter().find(|syntax| syntax.name == name)
    }

    #[inline]
    pub(crate) fn type_kind(&self, ty: Type) -> &TypeKind {
        self.types.get(ty.index())
    }

    #[inline]
    pub(crate) fn attribute_kind(&self, attribute: Attribute) -> &AttributeKind {
        self.attributes.get(attribute.index())
    }

    #[inline]
    fn resolve(&self, index: usize) -> &OperationInfo {
        let (declaration, info) = &self.operations[index];
        info.get_or_init(|| OperationInfo::new(self, declaration.name, declaration))
    }
}
