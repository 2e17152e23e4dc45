//! The macros with which dialects are written.

/// Declares operations. Each gets a view type with an accessor for every field and a `build`
/// function that takes its operands; the file gets `OPERATIONS`, for its [`Dialect`](super::Dialect).
///
/// ```
/// use terrace_ir::declare::prelude::*;
///
/// operations! {
///     /// Adds a constant to an integer.
///     AddConstantOp = "toy.add_constant"(input: one(SIGNLESS_INTEGER)) -> (result: one(SIGNLESS_INTEGER))
///         attributes(amount: required(I64), no_wrap "noWrap": flag(Unit))
///     {
///         traits: PURE | SAME_TYPE,
///         format: " $input, $amount{ no_wrap$no_wrap}$attributes : $type(result)",
///         example: "%0 = toy.add_constant %x, 4 : i32",
///     }
/// }
/// ```
///
/// Values are `one`, `optional` or `many` of a [constraint](super::constraints). Attributes are
/// `required`, `optional`, a `flag` or `default(Class, "text")` of a [class](super::classes), with
/// their name in the text after the accessor's if the two differ. `assumed(Class, "text")` is a
/// default that is not stored. `regions(body: one(One))` gives
/// the number of [blocks](super::Blocks), and `successors(dest: one(group))` the operands passed.
/// The braces hold any other field of [`Declaration`](super::Declaration), without `Some` or `&`;
/// a hook may take the view in place of the plain operation.
#[macro_export]
macro_rules! operations {
    ($(
        $(#[doc = $doc:expr])+
        $view:ident = $name:literal ($($operand:ident: $operand_arity:ident($operand_type:expr)),* $(,)?)
        $(-> ($($result:ident: $result_arity:ident($result_type:expr)),* $(,)?))?
        $(attributes($($attribute:ident $($key:literal)?: $presence:ident($class:ty $(, $default:literal)?)),* $(,)?))?
        $(regions($($region:ident: $region_arity:ident($blocks:ident)),* $(,)?))?
        $(successors($($successor:ident: $successor_arity:ident($passed:ident)),* $(,)?))?
        { $($field:ident: $value:expr),* $(,)? }
    )*) => {
        /// The operations that this file declares.
        pub(crate) const OPERATIONS: &[&$crate::declare::Declaration] = &[$(<$view as $crate::declare::View>::DECLARATION),*];
        $(
            $(#[doc = $doc])+
            #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
            pub struct $view($crate::Operation);

            impl $crate::declare::View for $view {
                const DECLARATION: &'static $crate::declare::Declaration = {
                    static DECLARATION: $crate::declare::Declaration = $crate::declare::Declaration {
                        name: $name,
                        summary: concat!($($doc),+).trim_ascii(),
                        operands: &[$($crate::__field!(@value $operand $operand_arity $operand_type)),*],
                        results: &[$($($crate::__field!(@value $result $result_arity $result_type)),*)?],
                        attributes: &[$($($crate::declare::AttributeField {
                            is_assumed: $crate::__field!(@assumed $presence),
                            ..$crate::declare::AttributeField::of::<$class>(
                                stringify!($attribute),
                                [$($key,)? stringify!($attribute)][0],
                                $crate::__field!(@required $presence),
                                [$(Some($default),)? None][0],
                            )
                        }),*)?],
                        regions: &[$($($crate::declare::RegionField {
                            name: stringify!($region),
                            arity: $crate::__field!(@arity $region_arity),
                            blocks: $crate::declare::Blocks::$blocks,
                        }),*)?],
                        successors: &[$($($crate::declare::SuccessorField {
                            name: stringify!($successor),
                            arity: $crate::__field!(@arity $successor_arity),
                            operands: stringify!($passed),
                        }),*)?],
                        $($field: $crate::__field!($field $value),)*
                        ..$crate::declare::Declaration::EMPTY
                    };
                    &DECLARATION
                };
            }

            impl $view {
                /// Starts one from its operands.
                #[inline]
                pub fn build<'a, 'c>(
                    b: &'a mut $crate::Builder<'_, 'c>,
                    $($operand: $crate::__field!(@parameter $operand_arity)),*
                ) -> $crate::Draft<'a, 'c, Self> {
                    let mut draft = b.draft();
                    let groups: &[&[$crate::Value]] = &[$($crate::__field!(@slice $operand_arity $operand)),*];
                    groups.iter().for_each(|group| draft.state.add_operands(group));
                    draft
                }

                $crate::__accessors!(operand 0; $($operand $operand_arity;)*);
                $crate::__accessors!(result 0; $($($result $result_arity;)*)?);
                $crate::__accessors!(attribute 0; $($($attribute $presence $class;)*)?);
                $crate::__accessors!(region 0; $($($region $region_arity $blocks;)*)?);
                $crate::__accessors!(successor 0; $($($successor $successor_arity;)*)?);
            }

            $crate::__field!(@conversions $view);
        )*
    };
}

/// Expands one field of a declaration.
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    (@arity one) => { $crate::declare::Arity::One };
    (@arity optional) => { $crate::declare::Arity::Optional };
    (@arity many) => { $crate::declare::Arity::Many };
    (@required required) => { true };
    (@required $other:ident) => { false };
    (@assumed assumed) => { true };
    (@assumed $other:ident) => { false };
    (@parameter one) => { $crate::Value };
    (@parameter optional) => { Option<$crate::Value> };
    (@parameter many) => { &[$crate::Value] };
    (@slice one $value:ident) => { &[$value] };
    (@slice optional $value:ident) => { $value.as_slice() };
    (@slice many $value:ident) => { $value };
    (@value $name:ident $arity:ident $constraint:expr) => {
        $crate::declare::ValueField { name: stringify!($name), arity: $crate::__field!(@arity $arity), constraint: $constraint }
    };
    (@conversions $view:ident) => {
        impl $crate::declare::Wrap for $view {
            #[inline]
            fn wrap(op: $crate::Operation) -> Self { Self(op) }
        }
        impl From<$view> for $crate::Operation {
            #[inline]
            fn from(view: $view) -> Self { view.0 }
        }
        impl std::ops::Deref for $view {
            type Target = $crate::Operation;
            #[inline]
            fn deref(&self) -> &$crate::Operation { &self.0 }
        }
    };
    (@hook $hook:expr $(, $extra:ident)?) => { Some(|first, op $(, $extra)?| $hook(first, $crate::declare::Wrap::wrap(op) $(, $extra)?)) };
    (traits $value:expr) => { $crate::declare::Traits::from_bits_retain($value) };
    (example $value:expr) => { $value };
    (types $value:expr) => { &$value };
    (effects $value:expr) => { &$value };
    (parents $value:expr) => { &$value };
    (directives $value:expr) => { &$value };
    (canonicalize $value:expr) => { &$value };
    (interfaces $value:expr) => { &$value };
    (print $hook:expr) => { $crate::__field!(@hook $hook) };
    (verify $hook:expr) => { $crate::__field!(@hook $hook) };
    (verify_regions $hook:expr) => { $crate::__field!(@hook $hook) };
    (fold $hook:expr) => { $crate::__field!(@hook $hook) };
    (is_speculatable $hook:expr) => { $crate::__field!(@hook $hook) };
    (verify_symbols $hook:expr) => { $crate::__field!(@hook $hook, symbols) };
    ($other:ident $value:expr) => { Some($value) };
}

/// Expands the accessors for one list of fields, counting their positions.
#[doc(hidden)]
#[macro_export]
macro_rules! __accessors {
    ($list:ident $index:expr;) => {};
    (attribute $index:expr; $name:ident $presence:ident $class:ty; $($rest:tt)*) => {
        $crate::__accessors!(@attribute $presence $name $index, $class);
        $crate::__accessors!(attribute $index + 1; $($rest)*);
    };
    ($list:ident $index:expr; $name:ident $($kind:ident)+; $($rest:tt)*) => {
        $crate::__accessors!(@$list $($kind)+, $name $index);
        $crate::__accessors!($list $index + 1; $($rest)*);
    };
    (@operand one, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> $crate::Value { op.operand_group(ir, $index)[0] });
    };
    (@operand optional, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> Option<$crate::Value> { op.operand_group(ir, $index).first().copied() });
    };
    (@operand many, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> &'a [$crate::Value] { op.operand_group(ir, $index) });
    };
    (@result one, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> $crate::Value { op.result_group(ir, $index).get(0) });
    };
    (@result optional, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> Option<$crate::Value> { op.result_group(ir, $index).next() });
    };
    (@result many, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> $crate::Results { op.result_group(ir, $index) });
    };
    (@region one $blocks:ident, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> $crate::Region { op.regions(ir)[$index] });
    };
    (@region many $blocks:ident, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> &'a [$crate::Region] { &op.regions(ir)[$index..] });
    };
    (@successor one, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> $crate::Block { op.successors(ir)[$index] });
    };
    (@successor many, $name:ident $index:expr) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> &'a [$crate::Block] { &op.successors(ir)[$index..] });
    };
    (@attribute flag $name:ident $index:expr, $class:ty) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> bool { op.properties(ir)[$index].is_some() });
    };
    (@attribute optional $name:ident $index:expr, $class:ty) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> Option<<$class as $crate::declare::AttributeClass>::Value<'c>> {
            <$class as $crate::declare::AttributeClass>::get(ir.ctx, op.properties(ir)[$index]?)
        });
    };
    (@attribute $present:ident $name:ident $index:expr, $class:ty) => {
        $crate::__accessors!(@define $name |op, ir: 'a, 'c| -> <$class as $crate::declare::AttributeClass>::Value<'c> {
            let value = op.properties(ir)[$index].or_else(|| op.info(ir).implied($index));
            let value = value.and_then(|value| <$class as $crate::declare::AttributeClass>::get(ir.ctx, value));
            value.expect("the verifier checks declared attributes")
        });
    };
    (@define $name:ident |$op:ident, $ir:ident: $a:lifetime, $c:lifetime| -> $output:ty $body:block) => {
        #[doc = concat!("Its `", stringify!($name), "`.")]
        #[inline]
        pub fn $name<$a, $c>(self, $ir: &$a $crate::Ir<$c>) -> $output {
            let $op = self.0;
            $body
        }
    };
}

/// Declares an enumeration that is also an [attribute class](super::AttributeClass).
///
/// `Name in "dialect.name" { … }` is stored as `#dialect.name<word>`, and the dialect lists
/// `Name::SYNTAX` among its attributes. `Name as I64 { … }` is stored as an integer, counting from 0.
#[macro_export]
macro_rules! enumeration {
    ($(#[doc = $doc:expr])+ $name:ident as $ty:ident $cases:tt) => {
        $crate::enumeration!(@define $(#[doc = $doc])+ $name $crate::declare::classes::Storage::Integer($crate::Type::$ty), $cases);
    };
    ($(#[doc = $doc:expr])+ $name:ident in $attribute:literal { $($case:ident = $word:literal),+ $(,)? }) => {
        $crate::enumeration!(@define $(#[doc = $doc])+ $name $crate::declare::classes::Storage::Dialect($attribute), { $($case = $word),+ });

        impl $name {
            /// The syntax of its attribute.
            pub const SYNTAX: $crate::declare::Syntax<$crate::Attribute> = $crate::declare::classes::enumeration_syntax::<Self>()
                .described(concat!($($doc,)+ " The words are:", $(" `", $word, "`",)+ ".").trim_ascii(), [$(concat!("#", $attribute, "<", $word, ">")),+][0]);
        }
    };
    (@define $(#[doc = $doc:expr])+ $name:ident $storage:expr, { $($case:ident = $word:literal),+ $(,)? }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`.")] $case),+
        }

        impl $crate::declare::classes::Enumeration for $name {
            const CASES: &'static [(Self, &'static str)] = &[$((Self::$case, $word)),+];
            const SUMMARY: &'static str = concat!("one of", $(" `", $word, "`"),+);
            const STORAGE: $crate::declare::classes::Storage = $storage;

            fn code(self) -> i64 {
                self as i64
            }
        }

        $crate::enumeration!(@convert $name);
    };
    (@convert $name:ident) => {
        impl $crate::IntoAttribute for $name {
            fn into_attribute(self, ctx: &$crate::Context) -> $crate::Attribute {
                $crate::declare::classes::Enumeration::attribute(self, ctx)
            }
        }
    };
}

/// Declares a set of flags that is also an [attribute class](super::AttributeClass), stored as
/// `#dialect.name<a, b>`. The first case is the empty set; a case that names several bits is
/// printed in their place, so it comes before them.
#[macro_export]
macro_rules! flags {
    ($(#[doc = $doc:expr])+ $name:ident in $attribute:literal separated by $separator:literal { $($case:ident = $word:literal $bits:expr),+ $(,)? }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name(pub i64);

        impl $name {
            $(#[doc = concat!("`", $word, "`.")] pub const $case: Self = Self($bits);)+

            /// The syntax of its attribute.
            pub const SYNTAX: $crate::declare::Syntax<$crate::Attribute> = $crate::declare::classes::enumeration_syntax::<Self>()
                .described(concat!($($doc,)+ " The words are:", $(" `", $word, "`",)+ ".").trim_ascii(), [$(concat!("#", $attribute, "<", $word, ">")),+][0]);

            /// Whether every flag of `other` is set.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl $crate::declare::classes::Enumeration for $name {
            const CASES: &'static [(Self, &'static str)] = &[$((Self::$case, $word)),+];
            const SUMMARY: &'static str = concat!("flags among", $(" `", $word, "`"),+);
            const STORAGE: $crate::declare::classes::Storage = $crate::declare::classes::Storage::Dialect($attribute);
            const SEPARATOR: Option<&'static str> = Some($separator);

            fn code(self) -> i64 {
                self.0
            }

            fn from_code(code: i64) -> Option<Self> {
                Some(Self(code))
            }
        }

        $crate::enumeration!(@convert $name);
    };
}

/// Declares [attribute classes](super::AttributeClass): `Name: Value = "summary", |ctx, attribute|
/// getter`, then optionally the `parse` and `print` of a short form.
#[macro_export]
macro_rules! attribute_classes {
    ($($name:ident: $value:ty = $summary:literal, |$ctx:pat_param, $attribute:pat_param| $get:expr $(, parse $parse:expr, print $print:expr)?;)*) => {$(
        #[doc = concat!("The class of an attribute that is ", $summary, ".")]
        pub struct $name;

        impl $crate::declare::AttributeClass for $name {
            type Value<'c> = $value;
            const SUMMARY: &'static str = $summary;

            #[inline]
            fn get<'c>($ctx: &'c $crate::Context, $attribute: $crate::Attribute) -> Option<Self::Value<'c>> {
                $get
            }

            $(fn parse(p: &mut $crate::parse::Parser) -> $crate::Result<$crate::Attribute> {
                let parse: fn(&mut $crate::parse::Parser) -> $crate::Result<$crate::Attribute> = $parse;
                parse(p)
            }

            fn print(p: &mut $crate::print::Printer, attribute: $crate::Attribute) {
                let print: fn(&mut $crate::print::Printer, $crate::Attribute) = $print;
                print(p, attribute);
            })?
        }
    )*};
}
