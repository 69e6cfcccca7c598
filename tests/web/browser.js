import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** Headless Chromium: $CHROMIUM, or else the one on the PATH. */
export function startBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
}

/**
 * Replaces the editor's text.
 * @param {import('playwright-core').Page} page
 * @param {string} text
 */
export async function write(page, text) {
  await page.locator('.CodeMirror').click();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(text);
}

/**
 * Waits until the console has nothing running.
 * @param {import('playwright-core').Page} page
 */
export const idle = (page) => page.locator('#run:enabled').waitFor();

/**
 * @param {import('playwright-core').Page} page
 * @param {string} script
 */
export async function run(page, script) {
  await write(page, script);
  await page.keyboard.press('Control+Shift+Enter');
  await idle(page);
}
