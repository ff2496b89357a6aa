#include "go_asm.h"
#include "textflag.h"

// The 32 bytes at lastBytes+n are the mask of a register's last n bytes.
DATA lastBytes<>+32(SB)/8, $-1
DATA lastBytes<>+40(SB)/8, $-1
DATA lastBytes<>+48(SB)/8, $-1
DATA lastBytes<>+56(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $64

// SPLAT fills a register with four bytes, over and over.
#define SPLAT(bytes, reg) \
	MOVL         $bytes, AX; \
	VMOVD        AX, X0;     \
	VPBROADCASTD X0, reg

#define BEFORE    Y4
#define AFTER     Y5
#define NEWLINES  Y6
#define ID_START  Y7  // the lowest byte that an id may have here
#define ZEROS     Y8
#define NINES     Y9
#define POINTS    Y10
#define BY_10     Y11
#define BY_100    Y12
#define BY_10000  Y13

#define STATE     DI
#define LINE      SI
#define NEXT      R8  // the line after it
#define END       R9  // of the value
#define ID        R10 // where the next id goes
#define ID_END    R11
#define ENTRY     R12 // where the next entry goes
#define SEPARATOR R13
#define PLACES    R14
#define SIGN      sign-16(SP) // R15 is the dynamic linker's

// func scanLinesAVX2(s *lineScan)
//
// A line is taken if its id is ASCII, and its value is digits with at most a minus
// sign and a point. Nothing is recorded until the whole line has passed.
TEXT ·scanLinesAVX2(SB), NOSPLIT, $16-8
	MOVQ s+0(FP), STATE
	SPLAT(0x0a0a0a0a, NEWLINES)
	SPLAT(0x23232323, ID_START)
	SPLAT(0x30303030, ZEROS)
	SPLAT(0x09090909, NINES)
	SPLAT(0x2e2e2e2e, POINTS)
	SPLAT(0x010a010a, BY_10)
	SPLAT(0x00010064, BY_100)
	SPLAT(0x00012710, BY_10000)

	// A slice is a pointer, a length and a capacity, of 8 bytes each.
	MOVQ    (lineScan_template+template_before)(STATE), AX
	VMOVDQU (AX), BEFORE
	MOVQ    (lineScan_template+template_after)(STATE), AX
	VMOVDQU (AX), AFTER
	MOVBLZX (lineScan_template+template_separator)(STATE), SEPARATOR
	MOVQ    lineScan_text(STATE), LINE
	ADDQ    lineScan_at(STATE), LINE
	MOVQ    (lineScan_hitList+hitList_ids)(STATE), ID
	ADDQ    (lineScan_hitList+hitList_ids+8)(STATE), ID
	MOVQ    (lineScan_hitList+hitList_entries+8)(STATE), ENTRY
	MOVQ    (lineScan_hitList+hitList_entries+16)(STATE), AX
	IMULQ   $entry__size, ENTRY
	IMULQ   $entry__size, AX
	ADDQ    (lineScan_hitList+hitList_entries)(STATE), ENTRY
	ADDQ    (lineScan_hitList+hitList_entries)(STATE), AX
	MOVQ    AX, full-8(SP)

line:
	CMPQ ENTRY, full-8(SP)
	JAE  done

	// The line starts as the template does. The padding never does.
	MOVQ      (lineScan_template+template_before+8)(STATE), BX
	VPCMPEQB  (LINE), BEFORE, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	BZHIL     BX, AX, AX
	JNZ       done
	ADDQ      LINE, BX           // the id

	// Find the next line first, so that work on it can start at once.
	MOVQ      BX, NEXT
	VPCMPEQB  (BX), NEWLINES, Y0
	VPCMPEQB  32(BX), NEWLINES, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, AX
	JZ        longLine

foundEnd:
	TZCNTQ AX, AX
	LEAQ   1(NEXT)(AX*1), NEXT

	// It ends as the template does.
	MOVQ      (lineScan_template+template_after+8)(STATE), CX
	MOVQ      NEXT, END
	SUBQ      CX, END
	VPCMPEQB  (END), AFTER, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	BZHIL     CX, AX, AX
	JNZ       done

	// Copy the id. The comparison is signed, so it also stops beyond ASCII.
	CMPB (BX), $0x23
	JLT  done
	MOVQ ID, ID_END

id:
	VMOVDQU   (BX), Y0
	VMOVDQU   Y0, (ID_END)
	VPCMPGTB  Y0, ID_START, Y0
	VPMOVMSKB Y0, AX
	TZCNTL    AX, CX
	ADDQ      CX, BX
	ADDQ      CX, ID_END
	TESTL     AX, AX
	JZ        id
	CMPB      (BX), SEPARATOR
	JNE       done
	INCQ      BX

	// Pass the rank.
	CMPB      (lineScan_template+template_hasRank)(STATE), $0
	JEQ       value
	VMOVDQU   (BX), Y0
	VPSUBB    ZEROS, Y0, Y0
	VPMINUB   NINES, Y0, Y1
	VPCMPEQB  Y0, Y1, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	TZCNTL    AX, AX
	JZ        done
	CMPB      (BX)(AX*1), SEPARATOR
	JNE       done
	LEAQ      1(BX)(AX*1), BX

value:
	MOVQ $0, SIGN
	CMPB (BX), $'-'
	JNE  unsigned
	INCQ BX
	MOVQ $(1<<63), AX
	MOVQ AX, SIGN

unsigned:
	// Put the digits at the end of Y0, closing up the point, and count them in CX.
	MOVQ      END, CX
	SUBQ      BX, CX
	CMPQ      CX, $27              // so that PLACES is within powersOfFive
	JA        done
	LEAQ      lastBytes<>(SB), BX
	VMOVDQU   -32(END), Y0
	VPCMPEQB  Y0, POINTS, Y1
	VPMOVMSKB Y1, AX
	LZCNTL    AX, PLACES
	CMPQ      PLACES, CX
	JAE       whole
	DECQ      CX
	VMOVDQU   (BX)(PLACES*1), Y1
	VMOVDQU   -33(END), Y2
	VPBLENDVB Y1, Y0, Y2, Y0

digits:
	TESTQ    CX, CX
	JZ       done
	VPSUBB   ZEROS, Y0, Y0
	VPAND    (BX)(CX*1), Y0, Y0
	VPSUBUSB NINES, Y0, Y1
	VPTEST   Y1, Y1
	JNZ      done

	// Join them into four numbers of eight digits, and the last two of those in AX.
	VPMADDUBSW   BY_10, Y0, Y0
	VPMADDWD     BY_100, Y0, Y0
	VPACKUSDW    Y0, Y0, Y0
	VPMADDWD     BY_10000, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VMOVQ        X1, AX
	MOVL         AX, DX
	SHRQ         $32, AX
	IMULQ        $100000000, DX
	ADDQ         DX, AX
	CMPQ         CX, $15
	JA           longNumber

	// Both are exact as float64, so the division rounds once.
	LEAQ       ·exactPowersOfTen(SB), BX
	VCVTSI2SDQ AX, X1, X0
	VDIVSD     (BX)(PLACES*8), X0, X0

record:
	VMOVQ X0, AX
	ORQ   SIGN, AX
	MOVQ  AX, entry_value(ENTRY)
	MOVQ  ID_END, ID
	SUBQ  (lineScan_hitList+hitList_ids)(STATE), ID_END
	MOVQ  ID_END, entry_end(ENTRY)
	ADDQ  $entry__size, ENTRY
	MOVQ  NEXT, LINE
	JMP   line

whole:
	XORL PLACES, PLACES
	JMP  digits

longLine:
	// Look in 64 bytes more, twice at most.
	LEAQ      128(BX), AX
	CMPQ      NEXT, AX
	JAE       done
	ADDQ      $64, NEXT
	VPCMPEQB  (NEXT), NEWLINES, Y0
	VPCMPEQB  32(NEXT), NEWLINES, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, AX
	JZ        longLine
	JMP       foundEnd

longNumber:
	// Add the digits above the last 16, of which 3 may be other than zero.
	VMOVQ X0, DX
	RORQ  $32, DX
	CMPQ  DX, $999
	JA    done
	MOVQ  $10000000000000000, BX
	IMULQ BX, DX
	ADDQ  DX, AX

	// The rest is the function quotient.
	LEAQ       ·powersOfFive(SB), BX
	MOVQ       (BX)(PLACES*8), BX
	LZCNTQ     AX, CX
	SHLXQ      CX, AX, AX
	ADDQ       CX, PLACES
	LZCNTQ     BX, CX
	SHLXQ      CX, BX, BX
	SUBQ       PLACES, CX
	MOVQ       AX, DX
	SHRQ       $2, DX
	SHLQ       $62, AX
	DIVQ       BX
	NEGQ       DX                // sets the carry if anything remained
	SETCS      DX
	ORB        DX, AX
	VCVTSI2SDQ AX, X1, X0
	ADDQ       $(1023-62), CX
	SHLQ       $52, CX
	VMOVQ      CX, X1
	VMULSD     X1, X0, X0
	JMP        record

done:
	SUBQ lineScan_text(STATE), LINE
	MOVQ LINE, lineScan_at(STATE)
	SUBQ (lineScan_hitList+hitList_ids)(STATE), ID
	MOVQ ID, (lineScan_hitList+hitList_ids+8)(STATE)
	SUBQ (lineScan_hitList+hitList_entries)(STATE), ENTRY
	SHRQ $4, ENTRY                                            // entry__size is 16
	MOVQ ENTRY, (lineScan_hitList+hitList_entries+8)(STATE)
	VZEROUPPER
	RET
