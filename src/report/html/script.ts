/** Filters the rows that the page already has, so it never writes markup. Without it, all rows show. */
export const SCRIPT = `
const form = document.getElementById('filters');
if (form) {
  const PAGE = 200;
  const more = document.getElementById('more');
  const rows = [...document.querySelectorAll('tbody tr')].map((row) => ({ row, text: row.textContent.toLowerCase() }));
  let most = PAGE;
  const apply = () => {
    const words = form.elements.text.value.toLowerCase().split(/\\s+/);
    const chosen = [...form.querySelectorAll('select')].filter(({ value }) => value !== '');
    let matches = 0;
    for (const { row, text } of rows) {
      const fits = chosen.every(({ name, value }) => row.dataset[name] === value) && words.every((word) => text.includes(word));
      row.hidden = !fits || ++matches > most;
    }
    more.hidden = matches <= most;
    form.querySelector('output').textContent = matches + ' of ' + rows.length;
  };
  const refilter = () => {
    most = PAGE;
    apply();
  };
  form.addEventListener('input', refilter);
  form.addEventListener('submit', (event) => event.preventDefault());
  more.addEventListener('click', () => {
    most += 5 * PAGE;
    apply();
  });
  for (const link of document.querySelectorAll('a[href="#findings"]')) {
    link.addEventListener('click', () => {
      form.reset();
      form.elements.namespace.value = link.dataset.show ?? '';
      form.elements.action.value = link.dataset.showAction ?? '';
      refilter();
    });
  }
  apply();
}
`;
