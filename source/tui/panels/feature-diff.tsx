import { relative } from 'node:path';
import { useEffect, useMemo, useState } from 'react';
import { messageOf } from '../../errors.ts';
import type { Evidence } from '../../model/attempt.ts';
import { workOn } from '../../model/features.ts';
import { marksOf } from '../../model/gaps.ts';
import { askAbout, commentOn } from '../actions/review.tsx';
import { DiffView } from '../components/diff-view.tsx';
import { Pager, type ReaderProps } from '../components/pager.tsx';
import { notesOfRemarks, notesOn } from '../diff/notes.ts';
import type { DiffFile } from '../diff/parse.ts';
import type { Note, Spot } from '../diff/rows.ts';
import { useApp, useSelector } from '../store/hooks.ts';
import { isSnapshot } from '../store/selectors.ts';
import { type Line, linesOf } from '../text/line.ts';

const READING = linesOf('Reading the diff…', 'muted');

/** A feature's change, with what the proof, Peter and the user have said of it in place. */
export function FeatureDiff({ feature, start, ...reader }: ReaderProps & { feature: string; start: Spot | null }) {
  const app = useApp();
  const evidence = useSelector((state) => workOn(state, feature));
  const remarks = useSelector((state) => state.remarks.filter(({ key }) => key === feature));
  const found = useMemo(() => (evidence ? notesOn(evidence) : []), [evidence]);
  const notes = useMemo(() => [...found, ...notesOfRemarks(remarks)], [found, remarks]);
  const marks = useMemo(() => (evidence?.proof ? marksOf(evidence.proof) : undefined), [evidence]);
  const { files, message } = useChange(evidence, found);

  const title = evidence ? `Diff of ${evidence.id} ${evidence.title}` : 'Diff';
  if (!files) return <Pager title={title} lines={message} {...reader} />;
  return (
    <DiffView
      key={JSON.stringify(start)}
      {...{ title, files, notes, marks, start }}
      {...reader}
      onComment={(place) => commentOn(app, place)}
      onAsk={(place) => askAbout(app, place)}
    />
  );
}

/** The diff is read again only when the work, or the lines that have notes, change. */
function useChange(evidence: Evidence | undefined, notes: Note[]) {
  const [read, setRead] = useState<{ files: DiffFile[] | null; message: Line[] }>({ files: null, message: READING });
  const source = useSelector((app) => ({
    project: app.project,
    isSnapshot: isSnapshot(app),
    boardFile: app.board && relative(app.project.root, app.board.file),
    base: evidence?.work?.base ?? '',
    commit: evidence?.work?.commit ?? '',
  }));
  const spots = JSON.stringify(notes.map(({ path, line }) => ({ path, line })));

  useEffect(() => {
    let isWanted = true;
    // Git and the syntax colours are not loaded until a diff is shown.
    import('../diff/read-change.ts')
      .then(({ readChange }) => (source.commit ? readChange({ ...source, spots: JSON.parse(spots) }) : []))
      .then(
        (files) => isWanted && setRead({ files, message: [] }),
        (error) => isWanted && setRead({ files: null, message: linesOf(messageOf(error), 'bad') }),
      );
    return () => {
      isWanted = false;
    };
  }, [source, spots]);
  return read;
}
