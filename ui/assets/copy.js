// Puts a table on the clipboard. navigator.clipboard exists only on HTTPS and localhost; this works anywhere.
export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button");
  button.textContent = data.label;
  button.onclick = () => {
    const fill = (event) => {
      event.clipboardData.setData("text/html", data.html);
      event.clipboardData.setData("text/plain", data.text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { capture: true });
    button.textContent = document.execCommand("copy") ? data.done : data.failed;
    document.removeEventListener("copy", fill, { capture: true });
    setTimeout(() => (button.textContent = data.label), 2500);
  };
}
