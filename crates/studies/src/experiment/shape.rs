//! Keys that take several shapes of value, such as a number or a list.
//!
//! Serde's untagged enums try each variant on a copy of the value, which loses both the place and
//! the cause of a mistake. Here the shape picks the variant, and the original is read once.

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Number,
    Text,
    List,
    Table,
}

/// An enum whose variant follows from the shape of its value.
pub trait Shaped<'de>: Sized {
    const EXPECTED: &'static str;

    fn read<D: Deserializer<'de>>(shape: Shape, value: D) -> Result<Self, D::Error>;
}

/// Implements `Deserialize` from a description and a list of `shapes => Variant`.
macro_rules! by_shape {
    ($name:ident $(<$item:ident>)?, $expected:literal, $($($shape:ident)|+ => $variant:ident),+) => {
        const _: () = {
            use serde::de::{Deserialize, Deserializer, Error};
            use $crate::experiment::shape::{ByShape, Shape, Shaped};

            impl<'de $(, $item: Deserialize<'de>)?> Shaped<'de> for $name $(<$item>)? {
                const EXPECTED: &'static str = $expected;

                fn read<D: Deserializer<'de>>(shape: Shape, value: D) -> Result<Self, D::Error> {
                    $(if matches!(shape, $(Shape::$shape)|+) {
                        return Deserialize::deserialize(value).map(Self::$variant);
                    })+
                    Err(Error::custom(concat!("this must be ", $expected)))
                }
            }

            impl<'de $(, $item: Deserialize<'de>)?> Deserialize<'de> for $name $(<$item>)? {
                fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
                    value.deserialize_any(ByShape(std::marker::PhantomData))
                }
            }
        };
    };
}
pub(super) use by_shape;

pub struct ByShape<T>(pub PhantomData<T>);

impl<'de, T: Shaped<'de>> Visitor<'de> for ByShape<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(T::EXPECTED)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        T::read(Shape::Number, number.into_deserializer())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        T::read(Shape::Number, number.into_deserializer())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        T::read(Shape::Number, number.into_deserializer())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        T::read(Shape::Text, text.into_deserializer())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::read(Shape::List, SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
        T::read(Shape::Table, MapAccessDeserializer::new(table))
    }
}
