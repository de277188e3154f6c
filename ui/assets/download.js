// Collects a file that arrives in parts, and hands it to the browser. See downloads.py.
// What has arrived is kept on the window, because a change of page mounts this afresh.
export default function ({ data, setStateValue }) {
  const end = data.indexOf(10);
  const { id, name, size, start } = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  clearInterval(window.fitlineDownload?.timer);
  if (window.fitlineDownload?.id !== id) window.fitlineDownload = { id, parts: [], received: 0, saved: false };
  const file = window.fitlineDownload;
  // The time makes each receipt a change, so that Streamlit sends it.
  const answer = () => setStateValue("receipt", { id, received: file.received, saved: file.saved, at: Date.now() });

  if (start === file.received && !file.saved) {
    const part = new Blob([data.subarray(end + 1)]);
    file.parts.push(part);
    file.received += part.size;
    if (file.received === size) {
      const href = URL.createObjectURL(new Blob(file.parts, { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      Object.assign(file, { parts: [], saved: true });
    }
    answer();
  }
  // Again, in case a change of page has swallowed the receipt.
  const timer = (file.timer = setInterval(answer, 2000));
  return () => clearInterval(timer);
}
