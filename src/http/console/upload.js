// Files that are dropped on the page, or chosen, and their way to the server.
import { byId } from './dom.js';
import { authorization, ServerError } from './server.js';

/** @typedef {{table: string, rows: number, notices: string[]}} Imported */

/**
 * Makes a table of a file. It uses XMLHttpRequest, since `fetch` does not tell how much has been sent.
 * @param {File} file
 * @param {Record<string, string>} parameters
 * @param {(share: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<Imported>}
 */
export function upload(file, parameters, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('POST', `/import?${new URLSearchParams({ ...parameters, file: file.name })}`);
    request.setRequestHeader('Authorization', authorization());
    request.setRequestHeader('Content-Type', 'application/octet-stream');
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status === 200
        ? resolve(JSON.parse(request.responseText))
        : reject(new ServerError(request.responseText));
    request.onerror = () => reject(new Error(`${file.name} could not be sent`));
    request.onabort = () => reject(signal.reason);
    signal.addEventListener('abort', () => request.abort());
    request.send(file);
  });
}

/** @param {(files: File[]) => void} take */
export function onFiles(take) {
  const zone = byId('drop-zone', HTMLDivElement);
  const chooser = byId('file', HTMLInputElement);
  byId('choose-file', HTMLButtonElement).onclick = () => chooser.click();
  chooser.onchange = () => {
    take([...(chooser.files ?? [])]);
    chooser.value = '';
  };
  document.addEventListener('dragenter', ({ dataTransfer }) => {
    zone.hidden = !dataTransfer?.types.includes('Files');
  });
  zone.ondragover = (event) => event.preventDefault();
  zone.ondragleave = () => (zone.hidden = true);
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.hidden = true;
    take([...(event.dataTransfer?.files ?? [])]);
  };
}
