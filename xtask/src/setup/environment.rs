use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

const LIBRARY_PATH: &str = cfg_select! {
    windows => "PATH",
    target_os = "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
    _ => "LD_LIBRARY_PATH",
};

/// The variables that set-up lays over the process's own.
#[derive(Clone, Default)]
pub struct Environment(Vec<Variable>);

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: &'static str,
    pub path: PathBuf,
    /// Whether `path` goes in front of the value so far, instead of replacing it.
    pub is_list: bool,
}

impl Environment {
    /// In the order in which they apply.
    pub fn variables(&self) -> &[Variable] {
        &self.0
    }

    pub fn set(&mut self, name: &'static str, path: PathBuf) {
        self.add(Variable { name, path, is_list: false });
    }

    pub fn prepend(&mut self, name: &'static str, path: PathBuf) {
        self.add(Variable { name, path, is_list: true });
    }

    pub fn load_libraries_from(&mut self, folder: PathBuf) {
        self.prepend(LIBRARY_PATH, folder);
    }

    fn add(&mut self, variable: Variable) {
        if !self.0.contains(&variable) {
            self.0.push(variable);
        }
    }

    /// The value that a command would see.
    pub fn get(&self, name: &str) -> Result<Option<std::ffi::OsString>> {
        let mut value = std::env::var_os(name).filter(|value| !value.is_empty());
        for variable in self.0.iter().filter(|variable| variable.name == name) {
            value = Some(match value.filter(|_| variable.is_list) {
                Some(rest) => {
                    std::env::join_paths([variable.path.clone()].into_iter().chain(std::env::split_paths(&rest)))?
                }
                None => variable.path.clone().into(),
            });
        }
        Ok(value)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let mut command = Command::new(program);
        for variable in &self.0 {
            command.env(variable.name, self.get(variable.name)?.unwrap_or_default());
        }
        Ok(command)
    }
}
