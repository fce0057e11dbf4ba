//! LLVM's keywords, as types.

use std::fmt;

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $($name::$variant => $text),* })
            }
        }
    )*};
}

keywords! {
    Opcode {
        Add = "add", Sub = "sub", Mul = "mul",
        SDiv = "sdiv", UDiv = "udiv", SRem = "srem", URem = "urem",
        And = "and", Or = "or", Xor = "xor", Shl = "shl", LShr = "lshr", AShr = "ashr",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }

    /// What an instruction may assume. The text has its own leading space.
    Flag {
        None = "",
        NoSignedWrap = " nsw",
        NoUnsignedWrap = " nuw",
        Exact = " exact",
        InBounds = " inbounds",
        InBoundsForward = " inbounds nuw",
        Algebraic = " reassoc nsz arcp contract",
        AlgebraicApproximate = " reassoc nsz arcp contract afn",
        Contract = " contract",
        Approximate = " contract afn",
        Fast = " fast",
    }

    Predicate {
        Eq = "icmp eq", Ne = "icmp ne",
        Ult = "icmp ult", Ule = "icmp ule", Ugt = "icmp ugt", Uge = "icmp uge",
        Slt = "icmp slt", Sle = "icmp sle", Sgt = "icmp sgt", Sge = "icmp sge",
        FloatEq = "fcmp oeq", FloatNe = "fcmp une",
        FloatLt = "fcmp olt", FloatLe = "fcmp ole", FloatGt = "fcmp ogt", FloatGe = "fcmp oge",
    }

    Conversion {
        Trunc = "trunc", LosslessTrunc = "trunc nuw", ZExt = "zext", SExt = "sext",
        FpTrunc = "fptrunc", FpExt = "fpext",
        FpToSi = "fptosi", FpToUi = "fptoui", SiToFp = "sitofp", UiToFp = "uitofp",
        PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    }

    AtomicOp {
        Exchange = "xchg", Add = "add", Sub = "sub", FloatAdd = "fadd",
        And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
    }

    Ordering {
        Relaxed = "monotonic", Release = "release", Acquire = "acquire",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }

    /// The threads that a fence or an atomic access concerns. The text has its own leading space.
    Scope {
        System = "",
        Device = " syncscope(\"device\")",
        Block = " syncscope(\"block\")",
        Agent = " syncscope(\"agent\")",
        Workgroup = " syncscope(\"workgroup\")",
        Thread = " syncscope(\"singlethread\")",
    }

    MemoryIntrinsic { Memcpy = "memcpy", Memmove = "memmove", Memset = "memset" }

    /// Where a stack slot's contents start or end to matter.
    Lifetime { Start = "lifetime.start", End = "lifetime.end" }

    /// The text has its own trailing space.
    Linkage {
        Exported = "",
        Imported = "external ",
        Internal = "internal ",
        Anonymous = "private unnamed_addr ",
    }
}
