"""Enrolling from a bank's existing specimen scans."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel

from inkgate.errors import Outage, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.specimens import FULL, add_specimens
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.runtime.folders import entries_in, files_in, inspect_path, printable
from inkgate.signature import (
    Ink,
    Inspection,
    Profile,
    is_duplicate,
    sift,
    slant_too_high,
    with_print,
)
from inkgate.store.alerts import raise_event
from inkgate.store.references import add_sample, replace_references
from inkgate.store.subjects import load_enrolment, lock_or_add
from inkgate.store.tables import Subject
from inkgate.store.work import Store
from inkgate.vocabulary import MAX_REFERENCES, MIN_REFERENCES, Origin, Reason, Rectangle

_PRINTED = "obscured: some ink repeats exactly in another specimen, so it is print or a stamp"


class ImportState(StrEnum):
    IMPORTED = "imported"
    WOULD_IMPORT = "would_import"
    ADDED = "added"
    WOULD_ADD = "would_add"
    ALREADY_ENROLLED = "already_enrolled"
    FAILED = "failed"


class LeftOut(BaseModel):
    file: str
    reason: str


class Imported(BaseModel):
    subject: str
    result: ImportState
    references: int = 0
    left_out: list[LeftOut] = []
    detail: str | None = None

    def as_text(self) -> str:
        count = f", {self.references} references" if self.references else ""
        lines = [
            f"{self.subject}: {self.result}{count}" + (f". {self.detail}" if self.detail else "")
        ]
        return "\n".join(
            lines + [f"    left out {each.file}: {each.reason}" for each in self.left_out]
        )


@dataclass(frozen=True)
class _Specimen:
    name: str
    ink: Ink
    high_slant: bool


def specimens_in(folder: Path) -> dict[str, list[Path]]:
    found: defaultdict[str, list[Path]] = defaultdict(list)
    for entry in entries_in(folder):
        if entry.is_dir():
            found[entry.name] += files_in(entry)
        else:
            found[entry.stem].append(entry)
    if not found:
        raise Refusal(f"{folder} is empty. Lay it out as SUBJECT/ANY.png or SUBJECT.png.")
    return found


@dataclass(frozen=True)
class Import:
    store: Store
    actor: Actor
    profile: Profile
    fields: Sequence[Rectangle | None]
    dry_run: bool
    add: bool = False  # to the references of subjects who are enrolled already

    def take(self, subject_id: str, files: Sequence[Path]) -> Imported:
        """One transaction for each subject, so an import can stop anywhere and go on later."""
        try:
            checked("subject", IDENTIFIER, subject_id)
        except Refusal as refusal:
            return Imported(
                subject=ascii(subject_id), result=ImportState.FAILED, detail=str(refusal)
            )
        with self.store.read() as work:
            enrolled = (known := work.sql.get(Subject, subject_id)) and known.template_id
        if enrolled and not self.add:
            return Imported(subject=subject_id, result=ImportState.ALREADY_ENROLLED)
        specimens, left_out = self._sift(files)
        detail: str | None
        if not specimens:
            mixed = any(each.reason == Reason.INCONSISTENT for each in left_out)
            detail = "They are not all one person's." if mixed else "No specimen is usable."
            result = ImportState.FAILED
        else:
            try:
                if enrolled:
                    return self._add(subject_id, specimens, left_out)
                result = (
                    ImportState.WOULD_IMPORT if self.dry_run else self._keep(subject_id, specimens)
                )
            except Outage:
                raise
            except Refusal as refusal:
                return Imported(subject=subject_id, result=ImportState.FAILED, detail=str(refusal))
            few = (
                f"With fewer than {MIN_REFERENCES}, many visits are referred until more are added."
            )
            detail = few if len(specimens) < MIN_REFERENCES else None
        return Imported(
            subject=subject_id,
            result=result,
            references=len(specimens),
            left_out=left_out,
            detail=detail,
        )

    def _sift(self, files: Sequence[Path]) -> tuple[list[_Specimen], list[LeftOut]]:
        kept: list[_Specimen] = []
        left_out = []
        for file in files:
            for number, field in enumerate(self.fields, 1):
                name = printable(file) + (f" (field {number})" if len(self.fields) > 1 else "")
                found = inspect_path(file, field, sample=True)
                if reason := _objection(found, kept):
                    left_out.append(LeftOut(file=name, reason=reason))
                elif found.ink:
                    high_slant = slant_too_high(found.slant or 0, self.profile.slant_limit)
                    kept.append(_Specimen(name, found.ink, high_slant))
        printed = with_print([specimen.ink for specimen in kept])
        left_out += [LeftOut(file=kept[place].name, reason=_PRINTED) for place in printed]
        kept = [specimen for place, specimen in enumerate(kept) if place not in printed]
        kept, strangers = sift(kept, [specimen.ink for specimen in kept])
        left_out += [LeftOut(file=each.name, reason=Reason.INCONSISTENT) for each in strangers]
        return kept, left_out

    def _add(self, subject_id: str, new: list[_Specimen], left_out: list[LeftOut]) -> Imported:
        inks = [each.ink for each in new]
        done = add_specimens(self.store, self.actor, self.profile, subject_id, inks, self.dry_run)
        objections = zip(new, done.objections, strict=True)
        left_out = left_out + [
            LeftOut(file=each.name, reason=why) for each, why in objections if why
        ]
        if None in done.objections:
            result = ImportState.WOULD_ADD if self.dry_run else ImportState.ADDED
        elif {Reason.DUPLICATE, FULL}.issuperset(done.objections):
            result = ImportState.ALREADY_ENROLLED
        else:
            result = ImportState.FAILED
        return Imported(
            subject=subject_id, result=result, references=done.references, left_out=left_out
        )

    def _keep(self, subject_id: str, specimens: list[_Specimen]) -> ImportState:
        with self.store.write() as work:
            subject = lock_or_add(work, subject_id)
            if subject.template_id:
                return ImportState.ALREADY_ENROLLED
            enrolment = load_enrolment(work, subject_id)
            if enrolment and enrolment.is_open(work.now):
                raise Refusal("An enrolment is open for this subject. Finish it or cancel it.")
            samples = [
                add_sample(work, subject, each.ink.to_bytes(), each.high_slant)
                for each in specimens
            ]
            for concern in replace_references(
                work, subject, samples, Origin.IMPORTED, len(samples), self.profile
            ):
                raise_event(work, concern, None, None, subject_id)
            work.audit(self.actor.name, "imported", subject_id, f"{len(specimens)} references")
        return ImportState.IMPORTED


def _objection(found: Inspection, kept: list[_Specimen]) -> str | None:
    if found.fault:
        return f"{found.fault.reason}: {found.fault}"
    if found.defect or not found.ink:
        return found.defect
    if len(kept) == MAX_REFERENCES:
        return FULL
    return Reason.DUPLICATE if is_duplicate(found.ink, [each.ink for each in kept]) else None
