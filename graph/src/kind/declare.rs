//! Turning one struct into everything that the runtime knows of a kind.

use super::{Input, Output};
use crate::{Error, PortType, Result, Value};
use std::borrow::Cow;

/// A struct of inputs, as [`kind!`](crate::kind!) declares it. Only that macro implements this.
pub trait Declared: Sized + 'static {
    /// The values of its outputs: the value itself for one, and a tuple for several.
    type Outputs;

    #[doc(hidden)]
    fn declaration() -> Declaration;
    #[doc(hidden)]
    fn from_arguments(arguments: &[Value]) -> Result<Self>;
    #[doc(hidden)]
    fn pack(outputs: Self::Outputs) -> Value;
}

/// What a kind says of itself, before it has a role.
pub struct Declaration {
    /// As in scripts and files.
    pub name: Cow<'static, str>,
    /// What it does.
    pub description: Cow<'static, str>,
    /// Its own.
    pub inputs: Vec<Input>,
    /// Its own.
    pub outputs: Vec<Output>,
}

/// One field of a declared struct, for the macro.
#[inline]
pub fn argument<T: PortType>(name: &str, value: Option<&Value>) -> Result<T> {
    value.and_then(T::from_value).ok_or_else(|| out_of_range(name))
}

#[cold]
fn out_of_range(name: &str) -> Error {
    Error::refused(format_args!("`{name}` is out of range"))
}

/// One output is kept as it is, and several as a list.
pub fn pack<const N: usize>(outputs: [Value; N]) -> Value {
    if N == 1 { outputs.into_iter().next().unwrap_or_default() } else { Value::List(outputs.into()) }
}

/// Declares a kind of node: its name, its description, and its ports with their types, defaults and ranges.
///
/// The struct's fields are the kind's own inputs; its role adds the standard ones. `as "Name"` names a kind
/// differently from its struct, `#[port(…)]` calls methods of [`Input`], and `-> { … }` lists the outputs of a value
/// node. Doc comments become the descriptions that users read.
#[macro_export]
macro_rules! kind {
    (
        $(#[doc = $description:literal])+
        $visibility:vis struct $struct:ident $(as $name:literal)? {
            $(
                $(#[doc = $input_description:literal])+
                $(#[port($($option:ident($($argument:expr),*)),+)])?
                $input:ident $(as $input_name:literal)?: $input_type:ty = $default:expr
            ),* $(,)?
        } $(-> {
            $($(#[doc = $output_description:literal])+ $output:ident: $output_type:ty),+ $(,)?
        })?
    ) => {
        $(#[doc = $description])+
        #[allow(dead_code, reason = "some inputs are there for the runtime or an editor to read")]
        $visibility struct $struct {
            $($input: $input_type),*
        }

        #[allow(unused_parens, unused_variables, unused_mut, clippy::unused_unit, reason = "any number of ports")]
        impl $crate::Declared for $struct {
            type Outputs = ($($($output_type),+)?);

            fn declaration() -> $crate::Declaration {
                $crate::Declaration {
                    name: [$($name,)? stringify!($struct)][0].into(),
                    description: concat!($($description),+).into(),
                    inputs: vec![$(
                        $crate::Input::new::<$input_type>(
                            [$($input_name,)? stringify!($input)][0],
                            concat!($($input_description),+),
                            $default,
                        )$($(.$option($($argument),*))+)?
                    ),*],
                    outputs: vec![$($(
                        $crate::Output::new::<$output_type>(stringify!($output), concat!($($output_description),+))
                    ),+)?],
                }
            }

            // Handing the struct over in memory would cost a long chain of numbers a twentieth of its time.
            #[inline(always)]
            fn from_arguments(arguments: &[$crate::Value]) -> $crate::Result<Self> {
                let mut arguments = arguments.iter();
                Ok(Self { $($input: $crate::argument(stringify!($input), arguments.next())?),* })
            }

            fn pack(($($($output),+)?): Self::Outputs) -> $crate::Value {
                $crate::pack([$($($crate::Value::from($output)),+)?])
            }
        }
    };
}
