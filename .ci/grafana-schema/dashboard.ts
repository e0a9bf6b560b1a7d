import type {Dashboard as Published} from '@grafana/schema';

export type Dashboard = Published;
