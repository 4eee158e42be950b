//! Keys that take several shapes of value, such as a number or a list.
//!
//! Serde's untagged enums try each variant on a copy of the value, which loses both the place and
//! the cause of a mistake. Here the reader names the shape, and the shape picks the variant.

#[derive(serde::Deserialize)]
pub enum ValueShape {
    Number,
    Text,
    List,
    Table,
    Other,
}

/// Implements `Deserialize` from a description and a list of `shapes => Variant`.
macro_rules! by_shape {
    ($name:ident $(<$item:ident>)?, $expected:literal, $($($shape:ident)|+ => $variant:ident),+) => {
        const _: () = {
            use serde::de::{Deserialize, Deserializer, EnumAccess, Error, VariantAccess, Visitor};
            use std::marker::PhantomData;
            use $crate::shape::ValueShape;

            struct ByShape<T>(PhantomData<T>);

            impl<'de $(, $item: Deserialize<'de>)?> Visitor<'de> for ByShape<$name $(<$item>)?> {
                type Value = $name $(<$item>)?;

                fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                    out.write_str($expected)
                }

                fn visit_enum<A: EnumAccess<'de>>(self, value: A) -> Result<Self::Value, A::Error> {
                    match value.variant()? {
                        $(($(ValueShape::$shape)|+, value) => value.newtype_variant().map($name::$variant),)+
                        _ => Err(Error::custom(concat!("this must be ", $expected))),
                    }
                }
            }

            impl<'de $(, $item: Deserialize<'de>)?> Deserialize<'de> for $name $(<$item>)? {
                fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
                    value.deserialize_enum("", &[], ByShape::<Self>(PhantomData))
                }
            }
        };
    };
}
pub(super) use by_shape;
