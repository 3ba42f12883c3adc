//! Has rustdoc compile the code in the README and the manual.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $file))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    animation: "docs/animation.md",
    black_picture: "docs/black-picture.md",
    custom_materials: "docs/custom-materials.md",
    ecs: "docs/ecs.md",
    effects: "docs/effects.md",
    embedding: "docs/embedding.md",
    films: "docs/films.md",
    getting_started: "docs/getting-started.md",
    gltf: "docs/gltf.md",
    living_worlds: "docs/living-worlds.md",
    materials: "docs/materials.md",
    realtime: "docs/realtime.md",
    rendering: "docs/rendering.md",
}
