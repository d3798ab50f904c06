//! Drops debug information and LLVM bitcode from a relocatable ELF object.
//!
//! The unwanted sections are emptied and their headers stay, so no section is renumbered and
//! symbols, relocations and groups need no change.

/// The identification of a 64-bit little-endian file.
const MAGIC: &[u8] = b"\x7fELF\x02\x01";
const FILE_HEADER_LENGTH: usize = 64;
const SECTION_HEADER_LENGTH: usize = 64;

const E_TYPE: Field = Field { offset: 16, length: 2 };
const E_SHOFF: Field = Field { offset: 40, length: 8 };
const E_SHNUM: Field = Field { offset: 60, length: 2 };
const E_SHSTRNDX: Field = Field { offset: 62, length: 2 };
const SH_NAME: Field = Field { offset: 0, length: 4 };
const SH_TYPE: Field = Field { offset: 4, length: 4 };
const SH_FLAGS: Field = Field { offset: 8, length: 8 };
const SH_OFFSET: Field = Field { offset: 24, length: 8 };
const SH_SIZE: Field = Field { offset: 32, length: 8 };

const ET_REL: usize = 1;
const SHT_NOBITS: usize = 8;
const SHF_ALLOC: usize = 0x2;
const SHF_GROUP: usize = 0x200;
const SHF_EXCLUDE: usize = 0x8000_0000;

const UNWANTED_PREFIXES: [&[u8]; 4] = [b".debug_", b".rela.debug_", b".llvmbc", b".llvmcmd"];

/// A little-endian number in a header.
struct Field {
    offset: usize,
    length: usize,
}

impl Field {
    fn read(&self, header: &[u8]) -> usize {
        let mut bytes = [0; 8];
        bytes[..self.length].copy_from_slice(&header[self.offset..][..self.length]);
        u64::from_le_bytes(bytes) as usize
    }

    fn write(&self, header: &mut [u8], value: usize) {
        header[self.offset..][..self.length].copy_from_slice(&(value as u64).to_le_bytes()[..self.length]);
    }
}

/// The smaller object, or `None` if `object` is not of the one kind understood here.
pub(crate) fn strip(object: &[u8]) -> Option<Vec<u8>> {
    let file_header = object.get(..FILE_HEADER_LENGTH)?;
    if !file_header.starts_with(MAGIC) || E_TYPE.read(file_header) != ET_REL {
        return None;
    }
    let (sections, _) = object.get(E_SHOFF.read(file_header)..)?.as_chunks();
    let mut sections: Vec<[u8; SECTION_HEADER_LENGTH]> = sections.get(..E_SHNUM.read(file_header))?.to_vec();
    let contents = |section: &[u8]| object.get(SH_OFFSET.read(section)..)?.get(..SH_SIZE.read(section));
    let names = contents(sections.get(E_SHSTRNDX.read(file_header))?)?;

    let mut output = file_header.to_vec();
    for section in &mut sections[1..] {
        let name = names.get(SH_NAME.read(section)..)?;
        let flags = SH_FLAGS.read(section);
        if flags & SHF_ALLOC == 0 && UNWANTED_PREFIXES.iter().any(|start| name.starts_with(start)) {
            // Nameless, so that no tool tries to parse the missing contents.
            SH_NAME.write(section, 0);
            SH_FLAGS.write(section, flags & SHF_GROUP | SHF_EXCLUDE);
            SH_SIZE.write(section, 0);
        }
        let kept = if SH_TYPE.read(section) == SHT_NOBITS { &[] } else { contents(section)? };
        output.resize(output.len().next_multiple_of(8), 0);
        SH_OFFSET.write(section, output.len());
        output.extend_from_slice(kept);
    }
    let table_offset = output.len().next_multiple_of(8);
    output.resize(table_offset, 0);
    E_SHOFF.write(&mut output, table_offset);
    output.extend_from_slice(sections.as_flattened());
    Some(output)
}
