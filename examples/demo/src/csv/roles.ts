// What each column is used for.
import { type Content, namesGroups } from './contents.js';

export const ROLES = ['measurement', 'label', 'identifier', 'ignored'] as const;

export type Role = (typeof ROLES)[number];

export interface Suggestion {
  role: Role;
  /** Another role that a measurement may well have, which the page points out. */
  alternative?: Role;
}

interface Described {
  name: string;
  content: Content;
}

const USUAL_ROLES: Record<Content, Suggestion> = {
  nothing: { role: 'ignored' },
  numbers: { role: 'measurement' },
  // These are refused with a message, which is better than a fit that lacks a measurement.
  'numbers with symbols': { role: 'measurement' },
  'a counter': { role: 'identifier' },
  codes: { role: 'identifier' },
  'unique whole numbers': { role: 'measurement', alternative: 'identifier' },
  'a few whole numbers': { role: 'measurement', alternative: 'label' },
  'numbered groups': { role: 'ignored' },
  'named groups': { role: 'ignored' },
  dates: { role: 'identifier' },
  text: { role: 'identifier' },
};

// More columns of one doubtful kind are pixels, ratings or counts.
const MOST_DOUBTFUL = 3;

export function suggestRoles(columns: Described[]): Suggestion[] {
  const label = findLabel(columns);
  const counts = new Map<Content, number>();
  for (const { content } of columns) counts.set(content, (counts.get(content) ?? 0) + 1);
  const measured = columns.filter(({ content }) => USUAL_ROLES[content].role === 'measurement');
  return columns.map((column) => {
    if (column === label) return { role: 'label' };
    // Without it there would be nothing to fit.
    if (column.content === 'a counter' && measured.length < 2) return USUAL_ROLES['unique whole numbers'];
    const usual = USUAL_ROLES[column.content];
    return counts.get(column.content)! > MOST_DOUBTFUL ? { role: usual.role } : usual;
  });
}

function findLabel(columns: Described[]): Described | undefined {
  const holding = (wanted: Content) => columns.filter(({ content }) => content === wanted);
  const groups = [...holding('named groups'), ...holding('numbered groups')];
  const few = holding('a few whole numbers');
  // Classes stand first or last, and are the only column of their kind or are called y, as in statistics.
  const standsApart = (column: Described) =>
    (column === columns[0] || column === columns.at(-1)) &&
    columns.length > 2 &&
    (few.length === 1 || (column.name === 'y' && !columns.some(({ name }) => name === 'x')));
  return groups.find(({ name }) => namesGroups(name)) ?? groups[0] ?? few.find(standsApart);
}
