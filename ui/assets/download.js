// Collects a file that arrives in parts, and hands it to the browser. See downloads.py.
// What has arrived is kept on the window, because a change of page mounts this afresh.
export default function ({ data, parentElement, setStateValue }) {
  const end = data.indexOf(10);
  const header = new TextDecoder().decode(data.subarray(0, end));
  if (parentElement.fitlineAnswered === header) return;
  parentElement.fitlineAnswered = header;

  const { id, name, size, start } = JSON.parse(header);
  if (window.fitlineDownload?.id !== id) window.fitlineDownload = { id, parts: [], received: 0, saved: false };
  const file = window.fitlineDownload;
  if (size !== null && start === file.received && !file.saved) {
    const part = new Blob([data.subarray(end + 1)]);
    file.parts.push(part);
    file.received += part.size;
    if (file.received === size) {
      const href = URL.createObjectURL(new Blob(file.parts, { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      Object.assign(file, { parts: [], saved: true });
    }
  }
  file.answers = (file.answers ?? 0) + 1;
  setStateValue("receipt", { id, received: file.received, saved: file.saved, answers: file.answers });
}
