//! The types of numbers and of vectors of them.

use std::fmt;

use terrace_ir::FloatKind;

/// The type of one lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    /// No value.
    Void,
    /// True or false.
    Bool,
    /// A signed integer of this many bits.
    Int(u32),
    /// An unsigned integer of this many bits.
    UInt(u32),
    /// A float.
    Float(FloatKind),
    /// A pair of floats. TVM has no arithmetic on them; Loopy does.
    Complex(FloatKind),
}

/// A type such as `int32` or `float32x4`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Dtype {
    /// The type of each lane.
    pub scalar: Scalar,
    /// How many lanes there are.
    pub lanes: u32,
}

const FLOATS: [(&str, FloatKind); 15] = [
    ("float32", FloatKind::F32),
    ("float64", FloatKind::F64),
    ("float16", FloatKind::F16),
    ("bfloat16", FloatKind::BF16),
    ("float8_e3m4", FloatKind::F8E3M4),
    ("float8_e4m3", FloatKind::F8E4M3),
    ("float8_e4m3b11fnuz", FloatKind::F8E4M3B11FNUZ),
    ("float8_e4m3fn", FloatKind::F8E4M3FN),
    ("float8_e4m3fnuz", FloatKind::F8E4M3FNUZ),
    ("float8_e5m2", FloatKind::F8E5M2),
    ("float8_e5m2fnuz", FloatKind::F8E5M2FNUZ),
    ("float8_e8m0fnu", FloatKind::F8E8M0FNU),
    ("float6_e2m3fn", FloatKind::F6E2M3FN),
    ("float6_e3m2fn", FloatKind::F6E3M2FN),
    ("float4_e2m1fn", FloatKind::F4E2M1FN),
];

#[expect(missing_docs, reason = "the constants are named as they are written")]
impl Dtype {
    pub const VOID: Self = Self::of(Scalar::Void);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const INT32: Self = Self::of(Scalar::Int(32));
    pub const INT64: Self = Self::of(Scalar::Int(64));
    pub const FLOAT32: Self = Self::of(Scalar::Float(FloatKind::F32));
    pub const FLOAT64: Self = Self::of(Scalar::Float(FloatKind::F64));
}

impl Dtype {
    /// The most lanes of a vector.
    pub const MAX_LANES: u32 = 1024;

    /// The type with one lane.
    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    /// The type that is written so.
    pub fn parse(name: &str) -> Option<Self> {
        let vector = name.rsplit_once('x').filter(|(scalar, _)| *scalar != "comple");
        let (name, lanes) = vector.map_or(Some((name, 1)), |(scalar, lanes)| Some((scalar, lanes.parse().ok()?)))?;
        let bits = |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits));
        let scalar = match name {
            "" | "void" => Scalar::Void,
            "bool" => Scalar::Bool,
            "complex64" => Scalar::Complex(FloatKind::F32),
            "complex128" => Scalar::Complex(FloatKind::F64),
            _ if let Some(bits) = bits("int") => Scalar::Int(bits),
            _ if let Some(bits) = bits("uint") => Scalar::UInt(bits),
            _ => Scalar::Float(FLOATS.iter().find(|(own, _)| *own == name)?.1),
        };
        let most = if matches!(scalar, Scalar::Void | Scalar::Complex(_)) { 1 } else { Self::MAX_LANES };
        (1..=most).contains(&lanes).then_some(Self { scalar, lanes })
    }

    /// The type of one lane.
    pub fn element(self) -> Self {
        Self::of(self.scalar)
    }

    /// The same kind of number, in another number of lanes.
    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    /// The bits that a lane takes in memory.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Void => 0,
            Scalar::Bool => 8,
            Scalar::Int(bits) | Scalar::UInt(bits) => bits,
            Scalar::Float(kind) => kind.width(),
            Scalar::Complex(kind) => 2 * kind.width(),
        }
    }

    /// Whether its lanes are integers, signed or not.
    pub fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Int(_) | Scalar::UInt(_))
    }

    /// Whether its lanes are signed integers.
    pub fn is_signed(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    /// Whether its lanes are floats.
    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float(_))
    }

    /// Whether it is complex.
    pub fn is_complex(self) -> bool {
        matches!(self.scalar, Scalar::Complex(_))
    }

    /// Whether its lanes are Booleans.
    pub fn is_bool(self) -> bool {
        self.scalar == Scalar::Bool
    }

    /// The type of a complex number's parts, or else the type itself.
    pub fn real(self) -> Self {
        if let Scalar::Complex(kind) = self.scalar { Self::of(Scalar::Float(kind)) } else { self }
    }

    /// Whether it is one of the types that loops count in. Their arithmetic is taken never to overflow.
    pub fn is_index(self) -> bool {
        self == Self::INT32 || self == Self::INT64
    }

    /// The values of an integer or a Boolean.
    pub fn integers(self) -> Option<std::ops::RangeInclusive<i128>> {
        match self.scalar {
            Scalar::Bool => Some(0..=1),
            Scalar::Int(bits) => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
            Scalar::UInt(bits) => Some(0..=(1 << bits) - 1),
            _ => None,
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scalar {
            Scalar::Void => f.write_str("void"),
            Scalar::Bool => f.write_str("bool"),
            Scalar::Int(bits) => write!(f, "int{bits}"),
            Scalar::UInt(bits) => write!(f, "uint{bits}"),
            Scalar::Float(kind) => {
                f.write_str(FLOATS.iter().find(|(_, own)| *own == kind).map_or(kind.name(), |(name, _)| name))
            }
            Scalar::Complex(_) => write!(f, "complex{}", self.bits()),
        }?;
        if self.lanes > 1 { write!(f, "x{}", self.lanes) } else { Ok(()) }
    }
}
