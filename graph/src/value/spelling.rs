//! What files and the protocol call the domains, types and meanings of attributes.

use crate::geometry::{AttributeType, Meaning};
use crate::{Domain, Error, Result, not_found};

pub(crate) trait Spelling: Copy + PartialEq + std::fmt::Debug + 'static {
    const WHAT: &str;
    const NAMES: &[(Self, &str)];

    fn spelled(self) -> Result<&'static str> {
        let found = Self::NAMES.iter().find(|(own, _)| *own == self).map(|(_, name)| *name);
        found.ok_or_else(|| Error::format(format_args!("the {} {self:?} cannot be written", Self::WHAT)))
    }

    fn read(name: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|(_, own)| own.eq_ignore_ascii_case(name)).map(|(own, _)| *own);
        found.ok_or_else(|| not_found(format_args!("no {}", Self::WHAT), name, Self::NAMES.iter().map(|own| own.1)))
    }
}

macro_rules! spellings {
    ($($owner:ty: $what:literal { $($variant:ident),+ })+) => {$(
        impl Spelling for $owner {
            const WHAT: &str = $what;
            const NAMES: &[(Self, &str)] = &[$((Self::$variant, stringify!($variant))),+];
        }
    )+};
}

spellings! {
    Domain: "domain" { Point, Edge, Corner, Face, Copy }
    AttributeType: "type" { Bool, Int, Float, Weights }
    Meaning: "meaning" { Plain, Uv, Normal, Tangent, Color, Weight, Offset, ShadingOffset, Diagnostic }
}
