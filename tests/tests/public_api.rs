//! Lists the public API from the source, and holds it to the committed listing, so that every change to it is seen.
//!
//! The names that the README and the manual show are promised to users. The rest of the listing may change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use syn::{Attribute, Fields, ImplItem, Item, UseTree, Visibility, parse_quote};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn items_in(path: &Path) -> Vec<Item> {
    if path.is_file() {
        return syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items;
    }
    let mut entries: Vec<PathBuf> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.iter().flat_map(|entry| items_in(entry)).collect()
}

fn leaves(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => leaves(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
        UseTree::Name(name) => vec![name.ident.to_string()],
        _ => panic!("the listing cannot follow a glob or a rename"),
    }
}

fn is_public(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    let is_hidden = |attribute: &Attribute| attribute.path().is_ident("doc") && attribute.meta.require_list().is_ok();
    matches!(visibility, Visibility::Public(_)) && !attributes.iter().any(is_hidden)
}

/// Leaves the attributes that a user's code can depend on.
fn trim(attributes: &mut Vec<Attribute>) {
    attributes.retain(|attribute| {
        ["cfg", "derive", "non_exhaustive", "require", "from"].iter().any(|name| attribute.path().is_ident(name))
    });
}

fn print(items: Vec<Item>) -> String {
    let mut file: syn::File = parse_quote!();
    file.items = items;
    prettyplease::unparse(&file).replace(" {}\n", ";\n")
}

/// What an item adds to the API under which name, and whether its documentation has an example.
fn describe(mut item: Item) -> Option<(String, String, bool)> {
    let has_example = print(vec![item.clone()]).lines().any(|line| line.starts_with("/// ```"));
    let name = match &mut item {
        Item::Struct(item) if is_public(&item.vis, &item.attrs) => {
            trim(&mut item.attrs);
            let kept: Vec<_> =
                item.fields.iter().filter(|field| is_public(&field.vis, &field.attrs)).cloned().collect();
            if kept.len() < item.fields.len() {
                item.fields = Fields::Named(parse_quote!({ #(#kept,)* and_private_fields: _ }));
                item.semi_token = None;
            }
            for field in &mut item.fields {
                trim(&mut field.attrs);
            }
            item.ident.to_string()
        }
        Item::Enum(item) if is_public(&item.vis, &item.attrs) => {
            trim(&mut item.attrs);
            for variant in &mut item.variants {
                trim(&mut variant.attrs);
                for field in &mut variant.fields {
                    trim(&mut field.attrs);
                }
            }
            item.ident.to_string()
        }
        Item::Fn(item) if is_public(&item.vis, &item.attrs) => {
            trim(&mut item.attrs);
            item.block.stmts.clear();
            item.sig.ident.to_string()
        }
        Item::Impl(item) => {
            trim(&mut item.attrs);
            item.items.retain_mut(|member| match member {
                ImplItem::Fn(function) if is_public(&function.vis, &function.attrs) => {
                    trim(&mut function.attrs);
                    function.block.stmts.clear();
                    true
                }
                ImplItem::Const(constant) if is_public(&constant.vis, &constant.attrs) => {
                    trim(&mut constant.attrs);
                    true
                }
                _ => false,
            });
            let syn::Type::Path(kind) = &*item.self_ty else { return None };
            if item.trait_.is_none() && item.items.is_empty() {
                return None;
            }
            kind.path.segments.last().unwrap().ident.to_string()
        }
        _ => return None,
    };
    Some((name, print(vec![item]), has_example))
}

/// The listing of a crate, and the names in it that have no example.
fn list(folder: &str) -> (String, Vec<String>) {
    let (mut exports, mut names_by_folder) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for mut item in items_in(&root().join(folder).join("src/lib.rs")) {
        match &mut item {
            Item::Use(export) if is_public(&export.vis, &export.attrs) => {
                let home = match &export.tree {
                    UseTree::Path(path) if path.ident == "sunlit_shaders" => Some("shaders".into()),
                    UseTree::Path(path) => path
                        .ident
                        .to_string()
                        .strip_prefix("sunlit_")
                        .map(|name| format!("crates/{}", name.replace('_', "-"))),
                    _ => None,
                };
                names_by_folder.entry(home.unwrap_or(folder.into())).or_default().extend(leaves(&export.tree));
            }
            Item::Fn(function) if is_public(&function.vis, &function.attrs) => {
                names_by_folder.entry(folder.into()).or_default().push(function.sig.ident.to_string());
                continue;
            }
            Item::Mod(module) if is_public(&module.vis, &module.attrs) => trim(&mut module.attrs),
            _ => continue,
        }
        exports.push(item);
    }
    let mut described = BTreeMap::<String, (Vec<String>, bool)>::new();
    for (home, names) in names_by_folder {
        let items = items_in(&root().join(home).join("src")).into_iter().filter_map(describe);
        for (name, text, has_example) in items.filter(|(name, ..)| names.contains(name)) {
            let (texts, any_example) = described.entry(name).or_default();
            texts.insert(if text.lines().any(|line| line.starts_with("impl")) { texts.len() } else { 0 }, text);
            *any_example |= has_example;
        }
    }
    let bare = described.iter().filter(|(_, (_, has_example))| !has_example).map(|(name, _)| name.clone()).collect();
    let texts: Vec<String> = described.into_values().map(|(texts, _)| texts.concat()).collect();
    (format!("// {folder}\n\n{}\n{}", print(exports), texts.join("\n")), bare)
}

const CRATES: [&str; 2] = ["crates/sunlit", "crates/shader-compiler"];

#[test]
fn the_api_is_as_listed() {
    let file = root().join("docs/public-api.txt");
    let listing = CRATES.map(|folder| list(folder).0).join("\n");
    if std::env::var_os("SUNLIT_UPDATE_API").is_some() {
        std::fs::write(&file, &listing).unwrap();
    }
    let committed = std::fs::read_to_string(file).unwrap();
    let first_difference = committed.lines().zip(listing.lines()).find(|(old, new)| old != new);
    assert!(
        committed == listing,
        "the API has changed at {first_difference:?}. Test again with SUNLIT_UPDATE_API=1 to list it. \
         If that breaks a name that the README or the manual shows, CHANGELOG.md needs the upgrade step"
    );
}

/// The listing cannot show this, and a private field could break it.
const _: fn() = || {
    use sunlit::*;
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Gpu, Renderer, View, Surface<()>, Pending<Vec<u8>>, Picture, Error, DeviceNeeds)>();
    crosses_threads::<(Loader, Asset<Model>, Handle<Mesh>, Model, GameLoop, SunlitPlugin, ValidationLog)>();
};

#[test]
fn every_type_and_function_has_an_example() {
    assert_eq!(CRATES.map(|folder| list(folder).1).concat(), [""; 0]);
}

#[test]
fn all_code_in_the_manual_is_compiled() {
    let compiled = concat!(include_str!("../src/manual.rs"), include_str!("../../crates/bevy/src/lib.rs"));
    let pages =
        root().join("docs").read_dir().unwrap().map(|page| page.unwrap().path()).chain([root().join("README.md")]);
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(!text.contains("```rust,ignore") && (compiled.contains(name) || !text.contains("```rust")), "{name}");
    }
}
