// Cutting a script into the statements that are sent one by one.

/** @typedef {{sql: string, start: number, end: number}} Statement `start` is where `sql` lies, and `end` follows its terminator. */

/** Comments, quoted texts, terminators and words. A text that is never closed runs to the end. */
const token = /--.*|\/\*[^]*?(?:\*\/|$)|(['"`])(?:\\[^]|(?!\1)[^\\])*\1?|(\$\w*\$)[^]*?(?:\2|$)|\\G|\w+|\S/g;

/**
 * `;` ends a statement, and so does `\G`, which stands for FORMAT Vertical.
 * @param {string} script
 */
export function splitStatements(script) {
  /** @type {Statement[]} */
  const statements = [];
  let start = -1;
  for (const { 0: text, index } of script.matchAll(token)) {
    const isTerminator = text === ';' || text === '\\G';
    if (isTerminator && start !== -1) {
      const format = text === ';' ? '' : '\nFORMAT Vertical';
      statements.push({ sql: script.slice(start, index) + format, start, end: index + text.length });
      start = -1;
    } else if (!isTerminator && start === -1 && !/^(--|\/\*)/.test(text)) {
      start = index;
    }
  }
  return start === -1 ? statements : [...statements, { sql: script.slice(start), start, end: script.length }];
}

/**
 * The statement that holds `offset` or, between two, the one before it.
 * @param {Statement[]} statements
 * @param {number} offset
 */
export function statementAt(statements, offset) {
  return statements.findLast(({ start }) => start <= offset) ?? statements.at(0);
}

export const keywords =
  `ADD ALL ALTER AND ANTI ANY ARRAY AS ASC ASOF ATTACH BACKUP BEGIN BETWEEN BY CASE CAST CHECK COLUMN
  COMMENT COMMIT CONSTRAINT CREATE CROSS CUBE DATABASE DATABASES DEFAULT DELETE DESC DESCRIBE DETACH DICTIONARY DISTINCT
  DROP ELSE END ENGINE EXCEPT EXISTS EXPLAIN FILL FINAL FORMAT FROM FULL FUNCTION GLOBAL GRANT GROUP HAVING IF ILIKE IN
  INDEX INNER INSERT INTERSECT INTERVAL INTO IS JOIN KEY KILL LEFT LIKE LIMIT MATERIALIZED MODIFY NOT NULLS OFFSET ON
  OPTIMIZE OR ORDER OUTER OVER PARTITION POPULATE PREWHERE PRIMARY QUALIFY RECURSIVE RENAME REPLACE RESTORE RETURNING
  REVOKE RIGHT ROLLBACK ROLLUP SAMPLE SELECT SEMI SET SETTINGS SHOW TABLE TABLES TEMPORARY THEN TO TOTALS TRUNCATE TTL
  UNION UPDATE USE USING VALUES VIEW WHEN WHERE WINDOW WITH`.split(/\s+/);

/** @param {string} name */
export function quoteName(name) {
  const isPlain = /^[A-Za-z_]\w*$/.test(name) && ![...keywords, 'NULL', 'TRUE', 'FALSE'].includes(name.toUpperCase());
  return isPlain ? name : `\`${name.replace(/[`\\]/g, '\\$&')}\``;
}
