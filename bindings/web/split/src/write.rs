//! The core and the parts. Each starts as the whole module, is cut off from the rest, and loses what is then unused.
//!
//! The table grows by one slot for each entry of a part. The core's stub calls through that slot, and first has the
//! host load the part if the slot is empty. Instantiating the part fills its slots.

use crate::constants::READ_ONLY;
use crate::parts::PARTS;
use crate::plan::{Function, Plan};
use anyhow::{Context, Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use walrus::ir::Value;
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, FunctionBuilder, FunctionId, FunctionKind, GlobalKind,
    ImportedFunction, Module, ModuleConfig, TableId, ValType,
};

/// What parts call the module that they import from.
const CORE: &str = "core";

/// A part of another build finds no table of this name, and so cannot run on memory that is laid out differently.
fn table_name(plan: &Plan) -> String {
    format!("table {:x}", plan.fingerprint)
}

fn global_name(index: usize) -> String {
    format!("global {index}")
}

struct Whole {
    module: Module,
    functions: BTreeMap<Function, FunctionId>,
    table: TableId,
    first_new_slot: usize,
}

impl Whole {
    fn parse(bytes: &[u8], plan: &Plan) -> Result<Self> {
        let mut module =
            ModuleConfig::new().generate_name_section(false).generate_producers_section(false).parse(bytes)?;
        module.customs = Default::default();
        let functions = module.funcs.iter().map(|function| (function.id().index(), function.id())).collect();
        let table = module.tables.main_function_table()?.context("the module has no table")?;
        let slots = module.tables.get_mut(table);
        let first_new_slot = slots.initial as usize;
        slots.initial += plan.entries_before(PARTS.len()) as u64;
        slots.maximum = Some(slots.initial);
        Ok(Self { module, functions, table, first_new_slot })
    }

    fn first_slot(&self, plan: &Plan, part: usize) -> i32 {
        (self.first_new_slot + plan.entries_before(part)) as i32
    }

    fn replace_with_stub(&mut self, function: FunctionId, slot: i32, part: usize, load: FunctionId) {
        let Module { funcs, types, locals, .. } = &mut self.module;
        let signature = funcs.get(function).ty();
        let params = types.params(signature).to_vec();
        let results = types.results(signature).to_vec();
        let arguments = Vec::from_iter(params.iter().map(|&param| locals.add(param)));
        let mut stub = FunctionBuilder::new(types, &params, &results);
        let mut body = stub.func_body();
        body.i32_const(slot).table_get(self.table).ref_is_null().if_else(
            None,
            |then| {
                then.i32_const(part as i32).call(load);
            },
            |_| {},
        );
        for &argument in &arguments {
            body.local_get(argument);
        }
        body.i32_const(slot).call_indirect(signature, self.table);
        funcs.get_mut(function).kind = FunctionKind::Local(stub.local_func(arguments));
    }

    fn replace_with_import(&mut self, function: Function) {
        let id = self.functions[&function];
        let Module { funcs, imports, .. } = &mut self.module;
        if let FunctionKind::Import(from_host) = &funcs.get(id).kind {
            imports.delete(from_host.import);
        }
        let import = imports.add(CORE, &function.to_string(), id);
        funcs.get_mut(id).kind = FunctionKind::Import(ImportedFunction { import, ty: funcs.get(id).ty() });
    }

    /// Takes the memory, the table and the globals from the core, which has filled them.
    fn import_state(&mut self, plan: &Plan) -> Result<()> {
        let module = &mut self.module;
        module.exports = Default::default();
        module.data = Default::default();
        module.elements = Default::default();
        let memory = module.get_memory_id()?;
        module.memories.get_mut(memory).data_segments.clear();
        module.memories.get_mut(memory).import = Some(module.imports.add(CORE, "memory", memory));
        module.tables.get_mut(self.table).elem_segments.clear();
        module.tables.get_mut(self.table).import = Some(module.imports.add(CORE, &table_name(plan), self.table));
        for global in Vec::from_iter(module.globals.iter().map(walrus::Global::id)) {
            let import = module.imports.add(CORE, &global_name(global.index()), global);
            module.globals.get_mut(global).kind = GlobalKind::Import(import);
        }
        Ok(())
    }

    /// The address of the read-only data, and its bytes.
    fn read_only(&mut self) -> Result<(i32, &mut Vec<u8>)> {
        let id = self.module.data.iter().nth(READ_ONLY).context("the module has no data")?.id();
        let data = self.module.data.get_mut(id);
        match (data.name.as_deref(), &data.kind) {
            (Some(".rodata"), DataKind::Active { offset: ConstExpr::Value(Value::I32(address)), .. }) => {
                Ok((*address, &mut data.value))
            }
            _ => bail!("the linker has not put the read-only data first"),
        }
    }

    fn finish(mut self) -> Vec<u8> {
        walrus::passes::gc::run(&mut self.module);
        self.module.emit_wasm()
    }
}

pub fn core(bytes: &[u8], plan: &Plan) -> Result<Vec<u8>> {
    let mut whole = Whole::parse(bytes, plan)?;
    let takes_a_part = whole.module.types.add(&[ValType::I32], &[]);
    let (load, _) = whole.module.add_import_func("host", "load_part", takes_a_part);
    for (part, entries) in plan.entries.iter().enumerate() {
        for (slot, entry) in (whole.first_slot(plan, part)..).zip(entries) {
            whole.replace_with_stub(whole.functions[entry], slot, part, load);
        }
    }
    // Zeros compress to nothing.
    let (_, read_only) = whole.read_only()?;
    for bytes in plan.constants.iter().flatten() {
        read_only[bytes.clone()].fill(0);
    }
    let Module { exports, globals, .. } = &mut whole.module;
    exports.add(&table_name(plan), whole.table);
    for global in globals.iter() {
        exports.add(&global_name(global.id().index()), global.id());
    }
    for function in BTreeSet::from_iter(plan.imports.iter().flatten()) {
        exports.add(&function.to_string(), whole.functions[function]);
    }
    Ok(whole.finish())
}

pub fn part(bytes: &[u8], plan: &Plan, part: usize) -> Result<Vec<u8>> {
    let mut whole = Whole::parse(bytes, plan)?;
    let (address, read_only) = whole.read_only()?;
    let read_only = std::mem::take(read_only);
    whole.import_state(plan)?;
    let memory = whole.module.get_memory_id()?;
    for bytes in &plan.constants[part] {
        let offset = ConstExpr::Value(Value::I32(address + bytes.start as i32));
        whole.module.data.add(DataKind::Active { memory, offset }, read_only[bytes.clone()].to_vec());
    }
    for &function in &plan.imports[part] {
        whole.replace_with_import(function);
    }
    let offset = ConstExpr::Value(Value::I32(whole.first_slot(plan, part)));
    let entries = plan.entries[part].iter().map(|entry| whole.functions[entry]).collect();
    whole.module.elements.add(ElementKind::Active { table: whole.table, offset }, ElementItems::Functions(entries));
    Ok(whole.finish())
}
