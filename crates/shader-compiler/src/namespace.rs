//! Lets independently written materials share one shader, by giving their top-level names a prefix.

use std::collections::HashSet;

/// Preprocessed GLSL, split into words, punctuation characters, white space and whole directive lines.
pub(crate) struct Code<'a> {
    pieces: Vec<&'a str>,
    /// The indices of the pieces that are words or punctuation.
    tokens: Vec<usize>,
}

impl<'a> Code<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut pieces = Vec::new();
        let mut tokens = Vec::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '#' => rest.find('\n'),
                _ if is_word_part(first) => rest.find(|next| !is_word_part(next)),
                _ => Some(first.len_utf8()),
            };
            let (piece, after) = rest.split_at(length.unwrap_or(rest.len()));
            if first != '#' && !first.is_whitespace() {
                tokens.push(pieces.len());
            }
            pieces.push(piece);
            rest = after;
        }
        Self { pieces, tokens }
    }

    fn token(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |&piece| self.pieces[piece])
    }

    /// Whether the code uses a field of this name.
    pub fn mentions_field(&self, field: &str) -> bool {
        (1..self.tokens.len()).any(|index| self.token(index) == field && self.token(index - 1) == ".")
    }

    /// Whether it declares a function of this name whose first parameter has this type.
    pub fn defines(&self, function: &str, parameter_type: &str) -> bool {
        self.declarations().into_iter().any(|index| {
            let mut first = (index + 2..self.tokens.len())
                .map(|index| self.token(index))
                .take_while(|word| word.starts_with(is_word_part));
            [self.token(index), self.token(index + 1)] == [function, "("] && first.any(|word| word == parameter_type)
        })
    }

    /// How many arguments or parameters follow the name at `index`. `None` without parentheses.
    fn arity(&self, index: usize) -> Option<usize> {
        if self.token(index + 1) != "(" {
            return None;
        }
        let (mut depth, mut count) = (0i32, usize::from(![")", "void"].contains(&self.token(index + 2))));
        for index in index + 1..self.tokens.len() {
            match self.token(index) {
                "(" | "[" => depth += 1,
                ")" | "]" if depth == 1 => break,
                ")" | "]" => depth -= 1,
                "," if depth == 1 => count += 1,
                _ => {}
            }
        }
        Some(count)
    }

    /// The tokens that declare functions, variables and structs outside any function.
    fn declarations(&self) -> Vec<usize> {
        let mut names = Vec::new();
        let mut depth = 0i32;
        let mut is_skipping = false;
        for index in 0..self.tokens.len() {
            match self.token(index) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ if depth > 0 => {}
                "=" | "precision" => is_skipping = true,
                ";" | "," => is_skipping = false,
                _ if !is_skipping && index > 0 && self.is_declared_at(index) => names.push(index),
                _ => {}
            }
        }
        names
    }

    /// A declared name ends its declarator, whereas a type is followed by a name, perhaps after array sizes.
    fn is_declared_at(&self, index: usize) -> bool {
        let mut next = index + 1;
        while self.token(next) == "[" {
            next = (next..self.tokens.len()).find(|&end| self.token(end) == "]").unwrap_or(self.tokens.len()) + 1;
        }
        let word = self.token(index);
        word.starts_with(is_word_part) && word != "layout" && ["(", "{", "=", ";", ","].contains(&self.token(next))
    }

    /// Tells whether a token stands for one of its top-level names, unless it is a field.
    fn own_names(&self) -> impl Fn(usize) -> bool {
        let signatures: HashSet<(&str, Option<usize>)> =
            self.declarations().into_iter().map(|index| (self.token(index), self.arity(index))).collect();
        let names: HashSet<&str> = signatures.iter().map(|&(name, _)| name).collect();
        move |index: usize| {
            // A call that fits none of its own functions is for a built-in one that they overload.
            let fits = |arity: usize| {
                [Some(arity), None].iter().any(|&arity| signatures.contains(&(self.token(index), arity)))
            };
            names.contains(self.token(index)) && self.arity(index).is_none_or(fits)
        }
    }

    /// Whether it uses a name that it does not declare.
    pub fn uses_built_in(&self, name: &str) -> bool {
        let is_own = self.own_names();
        (0..self.tokens.len()).any(|index| self.token(index) == name && !is_own(index))
    }

    /// The text with `prefix` before every use of a top-level name. Lines keep their numbers.
    pub fn prefixed(&self, prefix: &str) -> String {
        let is_own = self.own_names();
        let mut renamed = HashSet::new();
        let mut is_in_struct = false;
        for index in 0..self.tokens.len() {
            let word = self.token(index);
            if word == "{" || word == "}" {
                is_in_struct = word == "{" && index >= 2 && self.token(index - 2) == "struct";
            }
            let is_field = (index > 0 && self.token(index - 1) == ".") || (is_in_struct && self.is_declared_at(index));
            if !is_field && is_own(index) {
                renamed.insert(self.tokens[index]);
            }
        }
        let with_prefix =
            |(index, &piece): (usize, &&'a str)| [if renamed.contains(&index) { prefix } else { "" }, piece];
        self.pieces.iter().enumerate().flat_map(with_prefix).collect()
    }
}

fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_level_names_are_prefixed_and_fields_types_and_built_ins_are_not() {
        let code = "#line 1 \"roughness\"\nprecision highp float;\nconst float[2] a = float[](sin(1.0), 2.0), b[1] = {a[0]};\n\
                    struct Wave { float a; vec2 b[2]; };\nfloat roughness(Wave wave) { return wave.a * a[1]; }\n\
                    void material(inout Surface s) { s.roughness = roughness(w); }";
        let wanted = "#line 1 \"roughness\"\nprecision highp float;\nconst float[2] P_a = float[](sin(1.0), 2.0), P_b[1] = {P_a[0]};\n\
                      struct P_Wave { float a; vec2 b[2]; };\nfloat P_roughness(P_Wave wave) { return wave.a * P_a[1]; }\n\
                      void P_material(inout Surface s) { s.roughness = P_roughness(w); }";
        assert_eq!(Code::new(code).prefixed("P_"), wanted);
        assert!(Code::new(code).mentions_field("roughness") && !Code::new(code).mentions_field("material"));
    }

    #[test]
    fn an_overload_still_reaches_the_built_in_function() {
        let code =
            "struct A { int a; }; float step(float x) { return step(f(1, 2), x); } float g(void) { A(1); step(g()); }";
        let wanted = "struct P_A { int a; }; float P_step(float x) { return step(f(1, 2), x); } float P_g(void) { P_A(1); P_step(P_g()); }";
        assert_eq!(Code::new(code).prefixed("P_"), wanted);
        assert!(Code::new(code).uses_built_in("step") && !Code::new(code).uses_built_in("g"));
    }

    #[test]
    fn an_entry_point_is_known_by_its_parameter() {
        let code =
            Code::new("const float cutout = 0.5; vec3 material(float id); vec3 effect(const in EffectPixel at) {}");
        assert!(code.defines("effect", "EffectPixel"));
        assert!(!code.defines("cutout", "MaterialHit") && !code.defines("material", "MaterialHit"));
    }
}
