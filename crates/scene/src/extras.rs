use std::fmt;
use std::sync::Arc;

use bevy_ecs::component::Component;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::AssetError;

/// The `extras` of a glTF object, which is where Blender puts custom properties. Clones share the JSON.
///
/// A spawned node has its own as a component, and a model's root has the scene's. It displays as JSON.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let extras = Extras::from_json(r#"{"health": 30, "loot": ["key"]}"#)?;
/// assert_eq!(extras.get::<u32>("health"), Some(30));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct Extras(Option<Arc<Value>>);

impl Extras {
    /// Parses JSON text.
    pub fn from_json(text: &str) -> Result<Self, AssetError> {
        let value = serde_json::from_str(text);
        value.map(Self::from_value).map_err(|error| AssetError::Invalid(format!("the extras are not JSON: {error}")))
    }

    #[doc(hidden)]
    pub fn from_value(value: Value) -> Self {
        let is_empty = value.is_null() || value.as_object().is_some_and(|members| members.is_empty());
        Self((!is_empty).then(|| Arc::new(value)))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The names of the properties.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.as_deref().and_then(Value::as_object).into_iter().flat_map(|members| members.keys()).map(String::as_str)
    }

    /// One property, such as an `f32`, a `bool`, a `String` or a `[f32; 3]`. `None` if it is absent or of another type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.0.as_deref()?.get(key)?).ok()
    }

    /// All of them, as a type of the game's that derives serde's `Deserialize`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, AssetError> {
        let none = Value::Object(Default::default());
        let parsed = T::deserialize(self.0.as_deref().unwrap_or(&none));
        parsed.map_err(|error| AssetError::Invalid(format!("the extras do not fit their type: {error}")))
    }
}

impl fmt::Display for Extras {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => fmt::Display::fmt(value, formatter),
            None => formatter.write_str("{}"),
        }
    }
}

/// The [`Extras`] of the glTF mesh that a spawned node draws.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// fn shape_keys(mesh: &MeshExtras) -> Vec<String> {
///     mesh.0.get("targetNames").unwrap_or_default()
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct MeshExtras(pub Extras);
