function microsoft(names: string): string[] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => `Microsoft.${name}`);
}

const CORE = microsoft(`
  Authorization Compute CostManagement ManagedIdentity MarketplaceOrdering Network Resources Storage
`);

const ADDED_BY_EXTENDED = microsoft(`
  ApiManagement AppConfiguration AppPlatform Automation Cache Cdn ContainerInstance ContainerRegistry
  ContainerService Databricks DataFactory DataLakeAnalytics DataLakeStore DataMigration DataProtection DBforMySQL
  DBforPostgreSQL Devices DevTestLab DocumentDB EventGrid EventHub HDInsight Insights KeyVault Kusto Logic
  Maintenance Management NotificationHubs OperationalInsights OperationsManagement PowerBIDedicated Relay Security
  SecurityInsights ServiceBus ServiceFabric SignalRService Sql StreamAnalytics Web
`);

const ADDED_BY_ALL = microsoft(`
  AlertsManagement AVS Blueprint BotService CognitiveServices CustomProviders Dashboard DesktopVirtualization
  GuestConfiguration HealthcareApis IoTCentral MachineLearningServices ManagedServices Maps MixedReality Monitor
  PolicyInsights RecoveryServices Search
`);

const NEWER_THAN_LEGACY = microsoft(`
  AlertsManagement Dashboard IoTCentral Monitor
`);

const EVERY = [...CORE, ...ADDED_BY_EXTENDED, ...ADDED_BY_ALL];

/** The namespaces behind each value of `resource_provider_registrations`, as in azurerm 4.74.0 and 5.2.0. */
export const NAMESPACE_SETS: ReadonlyMap<string, readonly string[]> = new Map([
  ["none", []],
  ["core", CORE],
  ["extended", [...CORE, ...ADDED_BY_EXTENDED]],
  ["all", [...EVERY, "GitHub.Network"]],
  ["legacy", [...EVERY.filter((name) => !NEWER_THAN_LEGACY.includes(name)), "Microsoft.DBforMariaDB"]],
]);
